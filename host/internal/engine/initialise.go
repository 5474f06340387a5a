package engine

import (
	"context"
	"errors"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/meter"
	"github.com/airlock/airlock/host/internal/trace"
	"github.com/airlock/airlock/host/internal/wasm"
)

// reseedExport, if a module has it, runs before each call. By exporting it a
// module says that this replaces the first random bytes that it drew.
const reseedExport = "airlock_reseed"

const (
	// minInitFuel is what an initialiser gets under a lower fuel limit. The limit
	// is sized for a call, which may cost far less than starting a runtime.
	minInitFuel = 500_000_000
	// initSeed makes a snapshot, and so the fuel of a seeded call, the same in
	// every process.
	initSeed = 1
	// bootTime is the monotonic clock when an initialiser starts. Go takes zero
	// for a broken clock.
	bootTime = time.Second
)

// initialisers lists what Extism's hosts run before a module's first call.
// A command gets only the start function, since _start runs the constructors.
func initialisers(m *meter.Module, command bool) (entries []entry) {
	add := func(export string, params ...wasm.Type) bool {
		t, ok := m.Exports[export]
		if ok = ok && t.Equal(wasm.FuncType{Params: params}); ok {
			entries = append(entries, entry{export, make([]uint64, len(params))})
		}
		return ok
	}
	add(meter.Start)
	if command {
		return entries
	}
	if !add("_initialize") {
		add("__wasm_call_ctors")
	}
	add("hs_init", wasm.I32, wasm.I32)
	return entries
}

// initialise makes an instance and runs its initialisers, with no I/O. The job
// gives their deadline and clock.
func (p *Plugin) initialise(ctx context.Context, command bool, job abi.Job) (*instance, abi.Outcome, []abi.Event) {
	i, err := p.instantiate()
	if err != nil {
		return nil, abi.Outcome{Err: err}, nil
	}
	world := &sealed{}
	job.World, job.Uptime = world, bootTime
	if limit := p.spec.Limits.Fuel; limit > 0 {
		job.Fuel = max(limit, minInitFuel)
	}
	out := i.run(ctx, job, initialisers(p.module, command)...)
	if out.Err == nil && i.broken {
		out.Err = abi.Failf(abi.CodePluginError, "it exited")
	}
	if out.Err == nil {
		return i, out, world.Events
	}
	i.Close()
	if f, ok := errors.AsType[*abi.Failure](out.Err); ok {
		f = world.Explain(f)
		out.Err = abi.Failf(f.Code, "in its initialiser: %s", f.Message)
	}
	return nil, out, world.Events
}

// prepare takes the snapshot, and decides which calls may start from it.
func (p *Plugin) prepare(ctx context.Context) error {
	seed := uint64(initSeed)
	if p.spec.ForceSnapshot {
		seed = 0 // live calls will use what it draws, so let that be secret
	}
	i, out, events := p.initialise(ctx, false, abi.Job{Seed: seed, Deadline: time.Now().Add(p.spec.Limits.Timeout)})
	if out.Err != nil {
		return out.Err
	}
	if i.altered.Get() != 0 { // a snapshot would miss some of its state
		i.Close()
		return nil
	}
	p.snapshot = i.snapshot()
	p.snapshot.uptime, p.snapshot.trace = out.Uptime, events
	covered := 0
	if p.reseeds {
		covered = 1
	}
	p.frozen = !p.spec.ForceSnapshot && (out.RandomDraws > covered || out.ReadDate)
	p.release(i)
	return nil
}

// sealed is the World of an initialiser. What that does is kept in the snapshot
// for all calls, so it may not depend on anything outside.
type sealed struct{ trace.Trace }

func (s *sealed) Do(r abi.Request) abi.Reply {
	return s.Refuse(r.Event(), "an initialiser has no I/O: do this during the call")
}
