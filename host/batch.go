package host

import (
	"context"
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/capability"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/worker"
)

// BatchCall is one call of a batch.
type BatchCall struct {
	Input   []byte
	Options CallOptions
	// Batch sets these to what Call would return.
	Result Result
	Err    error
}

// Batch makes the calls one after another, each under its own limits. If all are
// dry runs, a worker gets them in one message, which saves a round trip each.
func (p *Plugin) Batch(ctx context.Context, export string, calls []BatchCall) {
	w, inWorker := p.runner.(*worker.Plugin)
	// A live call must end before the next begins.
	anyLive := slices.ContainsFunc(calls, func(c BatchCall) bool { return !c.Options.dryRun() })
	if inWorker && len(calls) > 1 && !anyLive {
		if lane, err := p.enter(ctx, true); err == nil {
			defer p.leave(lane)
			p.together(ctx, w, export, calls)
			return
		}
	}
	for i, c := range calls {
		calls[i].Result, calls[i].Err = p.Call(ctx, export, c.Input, &c.Options)
	}
}

func (p *Plugin) together(ctx context.Context, w *worker.Plugin, export string, calls []BatchCall) {
	requests, worlds := make([]engine.Request, len(calls)), make([]abi.World, len(calls))
	tapes := make([]*Tape, len(calls))
	var previous *capability.Session
	for i, c := range calls {
		session, own := p.begin(ctx, &c.Options)
		previous = session.After(previous)
		requests[i], worlds[i], tapes[i] = c.Options.request(export, c.Input), session, own
	}
	for i, out := range w.Batch(ctx, requests, worlds) {
		calls[i].Result, calls[i].Err = finish(worlds[i].(*capability.Session), tapes[i], out, &calls[i].Options)
	}
}
