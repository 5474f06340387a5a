package capability

import (
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
)

// maxDenials is how many different things a call may be denied. The next one
// ends it, so that no denial is ever missing from a trace.
const maxDenials = 64

// Trace collects the events of one call.
type Trace struct {
	Events  []abi.Event
	denials []abi.Event
}

// Note implements abi.World.
func (t *Trace) Note(e abi.Event) { t.Events = append(t.Events, e) }

// Deny records a denial, once however often it is repeated, and makes the reply.
func (t *Trace) Deny(e abi.Event) abi.Reply {
	e = e.Clipped()
	e.Denied = true
	if !slices.Contains(t.denials, e) {
		t.denials = append(t.denials, e)
		t.Note(e)
	}
	reply := abi.Reply{Errno: abi.EACCES, Err: abi.Failf(abi.CodeDenied, "%s", e.Denial())}
	if len(t.denials) > maxDenials {
		reply.Stop = reply.Err
	}
	return reply
}

// Explain puts a crash or a plugin's own error down to the denial before it, if
// there was one: that is what the operator can mend.
func (t *Trace) Explain(f *abi.Failure) *abi.Failure {
	if len(t.denials) == 0 || f.Code != abi.CodeTrap && f.Code != abi.CodePluginError {
		return f
	}
	return abi.Failf(abi.CodeDenied, "%s (the plugin then failed: %s)", t.denials[len(t.denials)-1].Denial(), f.Message)
}
