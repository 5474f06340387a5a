package engine

import (
	"context"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/memory"
	"github.com/airlock/airlock/host/internal/meter"
)

// instance is an Instance with the host's state for it.
type instance struct {
	Instance
	env                  *abi.Env
	fuel, stack, altered Global
	globals              []Global // the module's own
	// broken is set when the guest was cut short. Restoring would make it sound
	// again, but a new instance also sheds a native stack that has grown.
	broken bool
}

func (p *Plugin) instantiate() (*instance, error) {
	i := &instance{}
	i.env = abi.NewEnv(&p.spec.Setup, abi.Guest{
		Memory: func() []byte { return i.Memory() }, Module: p.module, Slice: p.slice,
	})
	var err error
	if i.Instance, err = p.program.Instantiate(i.env, p.spec.Limits.Memory); err != nil {
		return nil, abi.Failf(abi.CodeInvalidModule, "the module cannot be instantiated: %v", err)
	}
	i.fuel, i.stack, i.altered = i.Global(meter.Fuel), i.Global(meter.Stack), i.Global(meter.Altered)
	for _, name := range p.module.Globals {
		i.globals = append(i.globals, i.Global(name))
	}
	return i, nil
}

// entry is an export to call.
type entry struct {
	export string
	args   []uint64
}

// run does a job, which is to call the entries in turn. The last gives its status.
func (i *instance) run(ctx context.Context, job abi.Job, entries ...entry) abi.Outcome {
	fuel, err := i.env.Begin(ctx, job)
	i.fuel.Set(uint64(fuel))
	i.stack.Set(abi.StackSize)
	var status uint64
	for n := 0; n < len(entries) && err == nil; n++ {
		status, err = i.Call(entries[n].export, entries[n].args...)
	}
	i.broken = err != nil
	return i.env.End(int64(i.fuel.Get()), uint32(status), err)
}

// snapshot is the state of an instance after its initialiser.
type snapshot struct {
	image   *memory.Image
	globals []uint64
	uptime  time.Duration
	trace   []abi.Event
}

func (i *instance) snapshot() *snapshot {
	s := &snapshot{image: memory.NewImage(i.Memory())}
	for _, g := range i.globals {
		s.globals = append(s.globals, g.Get())
	}
	return s
}

// restore puts the instance back to the snapshot, and reports whether it could.
func (i *instance) restore(s *snapshot) bool {
	if i.altered.Get() != 0 || !i.Restore(s.image) {
		return false
	}
	for n, g := range i.globals {
		g.Set(s.globals[n])
	}
	return true
}
