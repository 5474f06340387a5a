package host

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/capability"
	"github.com/airlock/airlock/host/internal/engine"
)

// Plugin is a loaded module. It is safe for concurrent use: each call in flight
// has an instance of its own.
type Plugin struct {
	host   *Host
	runner engine.Runner

	mu     sync.RWMutex // calls share it
	closed bool
}

// CallOptions change how one call runs. The zero value is a live call.
type CallOptions struct {
	// DryRun makes the call leave no mark. The plugin cannot tell.
	DryRun bool
	// Seed, unless it is zero, decides the plugin's clock and random numbers, so
	// that its result and fuel repeat.
	Seed uint64
}

// Call runs an export on the input. The options may be nil. If the plugin is at
// fault, the error is an *Error.
func (p *Plugin) Call(ctx context.Context, export string, input []byte, opts *CallOptions) (Result, error) {
	if opts == nil {
		opts = &CallOptions{}
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.closed {
		return Result{}, ErrClosed
	}
	start := time.Now()
	var session capability.Session
	out := p.runner.Call(ctx, engine.Request{Export: export, Input: input, Seed: opts.Seed}, &session)
	if failure, ok := errors.AsType[*abi.Failure](out.Err); ok {
		out.Err = session.Explain(failure)
	}
	result := Result{Output: out.Output, Fuel: out.Fuel, Memory: out.Memory, Elapsed: time.Since(start)}
	for _, event := range session.Events {
		result.Trace = append(result.Trace, Event(event))
	}
	return result, public(out.Err)
}

// Exports lists the functions that Call can run, sorted.
func (p *Plugin) Exports() []string { return p.runner.Exports() }

// Close waits for the calls in flight, and releases the plugin.
func (p *Plugin) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.closed = true
		p.runner.Close()
		p.host.mu.Lock()
		delete(p.host.plugins, p)
		p.host.mu.Unlock()
	}
	return nil
}

// public turns a plugin's failure into an *Error.
func public(err error) error {
	if failure, ok := errors.AsType[*abi.Failure](err); ok {
		return &Error{Code(failure.Code), failure.Message}
	}
	return err
}
