package abi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/meter"
)

// Setup is what stays the same for all calls of a plugin.
type Setup struct {
	Limits Limits
	Config map[string]string
	Args   []string // after the name of the program
	Mounts []string // guest paths, sorted
	Funcs  []CustomFunc
}

// Job is one run of guest code: an initialiser, or a call.
type Job struct {
	Input    []byte
	World    World
	Deadline time.Time
	Fuel     int64         // zero is no cap
	Seed     uint64        // not zero: the clock and random numbers follow from it
	Start    Instant       // not zero: where the wall clock starts, whatever the seed
	Uptime   time.Duration // where the monotonic clock starts
	Command  bool          // standard output is the result, unless output_set is called
}

// Outcome is how a Job ended.
type Outcome struct {
	Output       []byte
	Err          error // a *Failure, or the context's error
	Fuel, Memory int64
	Elapsed      time.Duration // set by the engine, so that it leaves out any trip to a worker
	Start        Instant       // where the wall clock started
	Uptime       time.Duration // where the monotonic clock stopped
	// What makes one run differ from the next:
	RandomDraws int
	ReadDate    bool
}

// Env is the host's state for one instance. Begin clears all of it, so nothing
// carries from one Job to the next. It is not safe for concurrent use.
type Env struct {
	setup  *Setup
	guest  Guest
	kernel kernel
	fds    []*descriptor
	job
}

// Guest is what an Env needs of its instance.
type Guest struct {
	Memory func() []byte
	Module *meter.Module
	Slice  int64 // the fuel to hand out at a time
}

// job is the part of an Env that Begin replaces.
type job struct {
	Job
	ctx context.Context
	usage
	clock
	streams
	input, output span
	errorBlock    uint64
	http          Reply    // the latest response
	lastErr       *Failure // of the latest HTTP, state, model or tool operation
	listing       listing  // of the folder read last; one at a time bounds the memory
	stopped       error
}

// NewEnv makes the Env of a new instance.
func NewEnv(setup *Setup, guest Guest) *Env { return &Env{setup: setup, guest: guest} }

// Begin starts a Job, and returns the first slice of fuel.
func (e *Env) Begin(ctx context.Context, j Job) (fuel int64, err error) {
	e.job = job{Job: j, ctx: ctx, clock: newClock(j.Seed, j.Start, j.Uptime)}
	e.kernel.reset()
	e.fds = e.fds[:0]
	defer func() {
		if Stopped(recover()) {
			err = e.stopped
		}
	}()
	e.input = span{e.newBlock(j.Input), uint64(len(j.Input))}
	return e.refill(0), nil
}

// End finishes the Job, given the fuel left in the guest's counter and what its
// function returned or trapped with.
func (e *Env) End(fuelLeft int64, status uint32, trap error) Outcome {
	e.settle(fuelLeft)
	e.flushStreams()
	out := Outcome{
		Err: e.verdict(status, trap), Fuel: e.spent, Memory: e.memoryInUse(),
		Start: e.date, Uptime: e.uptime(), RandomDraws: e.draws, ReadDate: e.readDate,
	}
	if e.Fuel > 0 {
		out.Fuel = min(out.Fuel, e.Fuel)
	}
	if out.Err == nil {
		out.Output = append([]byte{}, e.result()...)
	}
	e.job = job{}
	e.kernel.reset()
	return out
}

func (e *Env) result() []byte {
	if e.Command && e.output.length == 0 {
		return e.stdout
	}
	return e.kernel.view(e.output)
}

// verdict turns the way in which the guest stopped into an error, or nil.
func (e *Env) verdict(status uint32, trap error) error {
	var exit exitStatus
	if errors.As(e.stopped, &exit) {
		status, trap = uint32(exit), nil
	} else if e.stopped != nil {
		return e.stopped
	}
	if err := e.overrun(); err != nil {
		return err
	}
	var failure *Failure
	switch message := e.kernel.view(e.kernel.span(e.errorBlock)); {
	case trap != nil:
		failure = Failf(CodeTrap, "%v%s", trap, e.lastWords())
	case len(message) > 0:
		failure = &Failure{CodePluginError, clip(message, maxMessage)}
	case status != 0:
		failure = Failf(CodePluginError, "it ended with status %d%s", int32(status), e.lastWords())
	default:
		return nil
	}
	if e.refused {
		return e.outOfMemory()
	}
	return failure
}

// maxMessage is the most that is kept of a plugin's error message.
const maxMessage = 4 << 10

// clip makes valid text of at most about limit bytes.
func clip(text []byte, limit int) string {
	if len(text) > limit {
		return clip(text[:limit], limit) + "…"
	}
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

// exitStatus is the stop that proc_exit asks for.
type exitStatus uint32

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", uint32(s)) }

// errStop is what a host function panics with to end the call. The reason stays
// in the Env.
var errStop = errors.New("stopped by the host")

// Stopped reports whether a recovered value means that a host function ended
// the call. It resumes any other panic.
func Stopped(recovered any) bool {
	if err, _ := recovered.(error); recovered != nil && !errors.Is(err, errStop) {
		panic(recovered)
	}
	return recovered != nil
}

func (e *Env) stop(reason error) {
	e.stopped = reason
	panic(errStop)
}

func (e *Env) trap(format string, args ...any) { e.stop(Failf(CodeTrap, format, args...)) }

// do sends a request to the World, and charges for the reply.
func (e *Env) do(r Request) Reply {
	r.TimeLeft = time.Until(e.Deadline)
	reply := e.World.Do(r)
	e.checkLimits()
	if reply.Stop != nil {
		e.stop(reply.Stop)
	}
	e.skipped += reply.Skip
	e.chargeBytes(len(reply.Data))
	return reply
}

// memory returns part of the guest's memory, or traps.
func (e *Env) memory(offset, length uint64) []byte {
	m := e.guest.Memory()
	if offset > uint64(len(m)) || length > uint64(len(m))-offset {
		e.trap("it passed the host %d bytes at address %d, outside its memory", length, offset)
	}
	return m[offset : offset+length : offset+length]
}
