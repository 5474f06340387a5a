// Package trace records what one call asked of the world, and words the answer
// when that is no.
package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
)

const (
	// maxRecords is how many granted operations a trace keeps.
	maxRecords = 1000
	// maxDenials is how many different things a call may be denied. The next one
	// ends it, so that no denial is ever missing from a trace.
	maxDenials = 64
	// maxArguments is the bytes of tools' arguments that a trace keeps whole.
	maxArguments = 1 << 20
)

// The kinds of grant that a denial can name.
const (
	GrantHTTP   = "http"   // its value is an HTTP rule
	GrantRead   = "read"   // its value is a guest folder
	GrantWrite  = "write"  // likewise
	GrantState  = "state"  // it has no value
	GrantModels = "models" // its value is a name
	GrantTools  = "tools"  // likewise
)

// Trace collects the events of one call. It is not safe for concurrent use.
type Trace struct {
	// Hint says how to give a grant. Nil words it for users of package host.
	Hint   func(grant, value string) string
	Events []abi.Event

	requests           int64
	records, arguments int
	denials            []abi.Event
}

// Note adds a log line or a step. Package abi has bounded those.
func (t *Trace) Note(e abi.Event) { t.Events = append(t.Events, e) }

// Record adds an operation that was granted.
func (t *Trace) Record(e abi.Event) { t.record(e.Clipped()) }

// RecordCall is Record for a call of a tool. Scorers read its arguments, so
// those are not clipped while there is room.
func (t *Trace) RecordCall(e abi.Event, arguments []byte) {
	e.Detail = strings.ToValidUTF8(string(arguments[:min(len(arguments), maxArguments)]), "\uFFFD")
	if len(arguments) > maxArguments-t.arguments {
		e = e.Clipped()
	} else {
		t.arguments += len(arguments)
	}
	t.record(e)
}

func (t *Trace) record(e abi.Event) {
	switch t.records++; {
	case t.records <= maxRecords:
		t.Note(e)
	case t.records == maxRecords+1:
		t.Note(abi.Dropped("operations", "later operations are recorded only if they are denied"))
	}
}

// CountRequest counts a request to a server, model or tool against their one
// quota. If that is spent, it records so and makes the reply.
func (t *Trace) CountRequest(e abi.Event, limit int64) (reply abi.Reply, ok bool) {
	if t.requests >= limit {
		return t.Spent(e, "requests", strconv.FormatInt(limit, 10)), false
	}
	t.requests++
	return abi.Reply{}, true
}

// Deny records an operation that needs a grant, and makes the reply.
func (t *Trace) Deny(e abi.Event, grant, value string) abi.Reply {
	hint := t.Hint
	if hint == nil {
		hint = goHint
	}
	return t.Refuse(e, hint(grant, value))
}

func goHint(grant, value string) string {
	fields := map[string]string{GrantHTTP: "HTTP", GrantRead: "Read", GrantWrite: "Write", GrantModels: "Models", GrantTools: "Tools"}
	if field, ok := fields[grant]; ok {
		return "add " + value + " to Grants." + field
	}
	return "set Grants.State"
}

// Refuse is Deny for an operation that no grant would allow. A denial that is
// repeated is recorded once.
func (t *Trace) Refuse(e abi.Event, reason string) abi.Reply {
	e.Detail, e.Denied = reason, true
	if e = e.Clipped(); !slices.Contains(t.denials, e) {
		t.denials = append(t.denials, e)
		t.Note(e)
	}
	reply := abi.Reply{Errno: abi.EACCES, Err: abi.Failf(abi.CodeDenied, "%s", e.Denial())}
	if len(t.denials) > maxDenials {
		reply.Stop = reply.Err
	}
	return reply
}

// Spent records an operation that would pass a quota, and makes the reply that
// ends the call. It takes the quota's key under "limits", and its value.
func (t *Trace) Spent(e abi.Event, limit, value string) abi.Reply {
	e.Detail, e.Failed = "over the "+limit+" limit of "+value, true
	e = e.Clipped()
	t.Note(e)
	return abi.Reply{Stop: abi.Failf(abi.CodeBudget, "%s %s: %s", e.Op, e.Target, e.Detail)}
}

// Explain puts a crash or a plugin's own error down to the denial before it, if
// there was one: that is what the operator can mend.
func (t *Trace) Explain(f *abi.Failure) *abi.Failure {
	if len(t.denials) == 0 || f.Code != abi.CodeTrap && f.Code != abi.CodePluginError {
		return f
	}
	denial := t.denials[len(t.denials)-1].Denial()
	if strings.Contains(f.Message, denial) {
		return &abi.Failure{Code: abi.CodeDenied, Message: f.Message}
	}
	return abi.Failf(abi.CodeDenied, "%s (the plugin then failed: %s)", denial, f.Message)
}
