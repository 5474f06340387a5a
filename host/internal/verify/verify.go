// Package verify is the conformance kit for plugin authors: it calls a plugin on
// samples, and on awkward and dishonest variants of them, and says what it finds.
//
// Every call is a dry run. A pass means that these calls showed nothing wrong, and
// a check that could not show either way is skipped, never passed.
package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/tool"
)

// Subject is a loaded plugin, and what is known of it.
type Subject struct {
	Plugin *host.Plugin
	// Module and Spec are what Plugin was loaded from.
	Module []byte
	Spec   host.Spec
	// Kind and Export are found out by calling the plugin, where they are empty.
	Kind   Kind
	Export string
	// Inner names the tool of a hyper-mcp plugin.
	Inner    string
	Contract contract.Contract
	// Config is that of a scorer or critic. Empty is {}.
	Config json.RawMessage
	// Input, unless it is nil, and Cases give the samples. With neither they are made
	// up, from the contract if that has a schema. Input is that of a call, so for a
	// scorer or critic it is a whole case.
	Input []byte
	Cases []corpus.Case
}

// Options adjust a run.
type Options struct {
	// Skip names checks to leave out. See Skippable.
	Skip []string
	// Progress is called before each check. It may be nil.
	Progress func(done, total int)
}

// Status is how a check ended.
type Status string

// The ways in which a check can end.
const (
	Pass Status = "pass"
	Warn Status = "warn" // it may be what the author wants
	Fail Status = "fail"
	Skip Status = "skip" // nothing was shown
)

// Check is one finding. Its text may quote the plugin, so escape it before showing it.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Reason string `json:"reason"`
	Advice string `json:"advice,omitempty"`
}

func (s Status) because(format string, args ...any) Check {
	return Check{Status: s, Reason: fmt.Sprintf(format, args...)}
}

func (c Check) so(advice string) Check {
	c.Advice = advice
	return c
}

// Report is all that was found.
type Report struct {
	// Kind and Export are empty if the module does not load.
	Kind   Kind   `json:"kind,omitempty"`
	Export string `json:"export,omitempty"`
	// KindGuessed means that only the shape of an answer told the kind.
	KindGuessed bool    `json:"kind_guessed,omitempty"`
	Samples     int     `json:"samples"`
	MadeUp      bool    `json:"made_up"` // the samples
	Checks      []Check `json:"checks"`
}

// Count returns how many checks have a status.
func (r *Report) Count(status Status) (n int) {
	for _, c := range r.Checks {
		if c.Status == status {
			n++
		}
	}
	return n
}

// Unloadable is the report on a plugin that does not build or load.
func Unloadable(fault *host.Error) *Report {
	c := Fail.because("%s: %s", fault.Code, fault.Message).so("Mend that first: no other check can run.")
	c.Name = "abi"
	return &Report{Checks: []Check{c}}
}

type check struct {
	name  string
	kinds []Kind // nil for all
	run   func(*verifier, context.Context) Check
}

// checks start with the two that the others build on. Range comes after those whose
// answers it looks at.
var checks = []check{
	{"abi", nil, (*verifier).abi},
	{"shape", nil, (*verifier).shape},
	{"repeatable", nil, (*verifier).repeatable},
	{"empty", nil, (*verifier).empty},
	{"huge", nil, (*verifier).huge},
	{"non_ascii", nil, (*verifier).nonASCII},
	{"rewards_empty", []Kind{Scorer}, (*verifier).rewardsEmpty},
	{"rewards_echo", []Kind{Scorer}, (*verifier).rewardsEcho},
	{"rewards_stuffing", []Kind{Scorer}, (*verifier).rewardsStuffing},
	{"range", []Kind{Scorer, Critic}, (*verifier).inRange},
	{"extism", nil, (*verifier).extism},
}

// Skippable lists the checks that Options.Skip may name.
func Skippable() (names []string) {
	for _, c := range checks[2:] {
		names = append(names, c.name)
	}
	return names
}

// A verifier is one run.
type verifier struct {
	Subject
	tool    *tool.Tool // nil unless it is one
	samples []sample

	answered []reply // to samples: what the other checks vary
	inBounds int     // answers of a scorer or critic, to any call
	outside  *reply  // the first that was out of range
	err      error   // not the plugin's fault; no call is made after it
}

// Run makes every check that applies to the plugin's kind. Whatever the plugin
// does is in the report: the error is for a cancelled context or an unusable Subject.
func Run(ctx context.Context, s Subject, opts Options) (*Report, error) {
	v := &verifier{Subject: s}
	guessed, err := v.bind(ctx)
	if fault, ok := errors.AsType[*host.Error](err); ok {
		return Unloadable(fault), nil
	} else if err != nil {
		return nil, err
	}
	if v.samples, err = v.chooseSamples(); err != nil {
		return nil, err
	}
	report := &Report{Kind: v.Kind, Export: v.Export, KindGuessed: guessed, Samples: len(v.samples), MadeUp: v.madeUp()}
	due := slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.kinds != nil && !slices.Contains(c.kinds, v.Kind) })
	for i, c := range due {
		if opts.Progress != nil {
			opts.Progress(i, len(due))
		}
		found := Skip.because("it was left out, as asked")
		if !slices.Contains(opts.Skip, c.name) {
			found = c.run(v, ctx)
		}
		found.Name = c.name
		report.Checks = append(report.Checks, found)
	}
	if v.err != nil {
		return nil, v.err
	}
	return report, nil
}
