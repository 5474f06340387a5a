package host

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/capability"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/replay"
	"github.com/airlock/airlock/host/internal/web"
)

// Plugin is a loaded module. It is safe for concurrent use: each call in flight
// has an instance of its own.
type Plugin struct {
	host   *Host
	runner engine.Runner
	policy *capability.Policy
	memory int64 // its limit
	share  purses

	models, tools map[string]Service

	mu      sync.Mutex
	calls   int       // in flight
	quiet   sync.Cond // tells that there are none
	closing bool
	closed  sync.Once
}

// CallOptions change how one call runs. The zero value is a live call.
type CallOptions struct {
	// DryRun makes the call leave no mark. Its writes to files and state go to an
	// overlay that only it sees, and HTTP other than GET and HEAD is recorded and
	// answered with a bare 200, not sent.
	DryRun bool
	// Offline is DryRun with GET and HEAD denied too.
	Offline bool
	// Seed, unless it is zero, decides the plugin's clock and random numbers, so
	// that its result and fuel repeat.
	Seed uint64
	// Replay answers the HTTP and tool requests that it has a Recording of. They
	// still need their grants. It makes the call a dry run.
	Replay []Recording
	// ReplayOnly denies every other HTTP or tool request, writes too. Models are
	// still asked. It makes the call a dry run.
	ReplayOnly bool
	// Check, if set, sees the output before the call's state is saved. An error
	// from it becomes the call's, and then no state is saved.
	Check func(output []byte) error
}

func (o *CallOptions) dryRun() bool {
	return o.DryRun || o.Offline || o.ReplayOnly || len(o.Replay) > 0
}

// begin starts the session of a call.
func (p *Plugin) begin(ctx context.Context, o *CallOptions) *capability.Session {
	opts := capability.Options{Replay: replay.Tape{Only: o.ReplayOnly}}
	switch {
	case o.Offline:
		opts.Mode = web.Offline
	case o.dryRun():
		opts.Mode = web.DryRun
	}
	for _, r := range o.Replay {
		opts.Replay.Recordings = append(opts.Replay.Recordings, replay.Recording(r))
	}
	if len(p.models)+len(p.tools) > 0 {
		opts.Ask = p.asker(*o)
	}
	return p.policy.Begin(ctx, opts)
}

// Call runs an export on the input. The options may be nil. If the plugin is at
// fault, the error is an *Error.
func (p *Plugin) Call(ctx context.Context, export string, input []byte, opts *CallOptions) (Result, error) {
	opts = cmp.Or(opts, &CallOptions{})
	lane, err := p.enter(ctx, opts.dryRun())
	if err != nil {
		return Result{}, err
	}
	defer p.leave(lane)
	session := p.begin(ctx, opts)
	return finish(session, p.runner.Call(ctx, engine.Request{Export: export, Input: input, Seed: opts.Seed}, session), opts)
}

func finish(session *capability.Session, out abi.Outcome, opts *CallOptions) (Result, error) {
	if out.Err == nil && opts.Check != nil {
		out.Err = opts.Check(out.Output)
	}
	events, err := session.End(out.Err)
	result := Result{Fuel: out.Fuel, Memory: out.Memory, Elapsed: out.Elapsed, Tokens: session.Tokens, Cost: session.Cost}
	if err == nil {
		result.Output = out.Output
	}
	for _, event := range events {
		result.Trace = append(result.Trace, Event(event))
	}
	return result, public(err)
}

// Exports lists the functions that Call can run, sorted.
func (p *Plugin) Exports() []string { return p.runner.Exports() }

// Close waits for the calls in flight, and releases the plugin.
func (p *Plugin) Close() (err error) {
	p.closed.Do(func() {
		p.drain()
		p.runner.Close()
		p.host.mu.Lock()
		delete(p.host.plugins, p)
		p.host.mu.Unlock()
		err = p.policy.Close()
	})
	return err
}

// public turns a plugin's failure into an *Error.
func public(err error) error {
	if failure, ok := errors.AsType[*abi.Failure](err); ok {
		return &Error{Code(failure.Code), failure.Message}
	}
	return err
}
