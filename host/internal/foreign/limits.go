package foreign

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
)

// Limits are those of host.Limits that an Extism manifest can set. Zero is unset.
type Limits struct {
	Timeout  time.Duration `json:"timeout_ns,omitempty"`
	Memory   int64         `json:"memory,omitempty"`
	Response int64         `json:"response,omitempty"`
	State    int64         `json:"state,omitempty"`
}

// inForce fills in the defaults of package host.
func inForce(l host.Limits) Limits {
	return Limits{cmp.Or(l.Timeout, abi.DefaultTimeout), cmp.Or(l.Memory, abi.DefaultMemory), cmp.Or(l.Response, abi.DefaultResponse), cmp.Or(l.State, abi.DefaultState)}
}

func (l Limits) lower(limits *host.Limits) {
	given := inForce(*limits)
	lowerTo(&limits.Timeout, given.Timeout, l.Timeout)
	lowerTo(&limits.Memory, given.Memory, l.Memory)
	lowerTo(&limits.Response, given.Response, l.Response)
	lowerTo(&limits.State, given.State, l.State)
}

func lowerTo[T ~int64](limit *T, given, asked T) {
	if asked > 0 && asked < given {
		*limit = asked
	}
}

// limit is one of Limits, as airlock.yaml and airlock run spell it.
type limit struct {
	key, flag, text string
	value           int64
}

func (l Limits) each() []limit {
	return []limit{
		{"timeout", "--timeout", l.Timeout.String(), int64(l.Timeout)},
		{"memory", "--memory", abi.Size(l.Memory), l.Memory},
		{"response", "--max-response", abi.Size(l.Response), l.Response},
		{"state", "--max-state", abi.Size(l.State), l.State},
	}
}

// String lists the limits that are set.
func (l Limits) String() string {
	var set []string
	for _, each := range l.each() {
		if each.value > 0 {
			set = append(set, each.key+" "+each.text)
		}
	}
	return strings.Join(set, ", ")
}

// over lists the limits that are higher than those given.
func (l Limits) over(given Limits) (requests []Request) {
	for i, asked := range l.each() {
		if asked.value > given.each()[i].value {
			requests = append(requests, Request{
				What: fmt.Sprintf("a %s limit of %s", asked.key, asked.text),
				Flag: []string{asked.flag, asked.text}, YAML: fmt.Sprintf("limits: {%s: %s}", asked.key, asked.text),
			})
		}
	}
	return requests
}
