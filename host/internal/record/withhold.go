package record

import (
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tape"
)

// withhold takes out of a call what it exchanged with the tools that are not recorded.
// What the caller repeats of that, as in its own result, stays.
func withhold(c store.Call, cfg *config.Project) store.Call {
	private := func(name string) bool { return cfg.Tools[name] != nil && cfg.Tools[name].Private }
	mayBeCall := func(e host.Event) bool { return e.Kind == abi.KindTool || e.Op == "dropped" } // a long trace is cut short
	if !slices.ContainsFunc(c.Trace, mayBeCall) {
		return c
	}
	c.Trace = slices.Clone(c.Trace)
	for i := range c.Trace {
		if e := &c.Trace[i]; e.Kind == abi.KindTool && !e.Denied && private(e.Target) {
			e.Detail = Mask
		}
	}
	if c.Tape != nil {
		c.Tape = withheld(c.Tape, private)
	}
	return c
}

// withheld gives up the whole tape if it cannot be read.
func withheld(t *host.Tape, private func(string) bool) *host.Tape {
	whole, err := tape.Of(t)
	clean, public := whole.Withhold(private), new(host.Tape)
	if err != nil || public.UnmarshalBinary(clean.Encode()) != nil {
		return nil
	}
	return public
}
