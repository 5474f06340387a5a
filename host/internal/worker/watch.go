package worker

import (
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/engine"
)

const mib = 1 << 20

// caps are what a worker may take. A zero CPU is no cap.
type caps confine.Usage

// compileCaps are some times what the modules of ordinary toolchains need. Each
// thread compiles a function of its own.
func compileCaps(moduleSize int) caps {
	return caps{
		Resident: 256*mib + 8*mib*int64(runtime.GOMAXPROCS(0)) + 128*int64(moduleSize),
		CPU:      3*time.Second + time.Duration(moduleSize)*(slowdown*15*time.Second/mib),
	}
}

// restingCaps are for a worker that was resident at this size once it had
// compiled. Go's heap may double between collections, and the snapshot is as
// large as a call's memory.
func restingCaps(resident int64, limits abi.Limits) caps {
	return caps{Resident: 2*resident + 64*mib + limits.Memory}
}

// allowance is what calls that run in turn add to the cap. A call's buffers are
// copied as they grow and as they cross, and it has a native stack.
func allowance(limits abi.Limits, calls []engine.Request) int64 {
	total := 3*limits.Memory + 32*mib
	for _, call := range calls {
		total += 2 * int64(len(call.Input))
	}
	return total
}

// allowances sums those of the calls in flight. Caps follow the peak, since a
// worker keeps instances for reuse and is slow to return what a call has freed.
type allowances struct{ now, peak int64 }

// add reports whether the peak rose.
func (a *allowances) add(n int64) bool {
	a.now += n
	rose := a.now > a.peak
	a.peak = max(a.peak, a.now)
	return rose
}

// overCap is why a worker was killed for its memory.
type overCap int64

func (o overCap) Error() string { return fmt.Sprintf("it took over %d MiB of memory", o/mib) }

// overTime is why a worker was killed for its CPU time.
type overTime time.Duration

func (o overTime) Error() string {
	return fmt.Sprintf("it took over %v of CPU time", time.Duration(o).Round(100*time.Millisecond))
}

// watch kills a worker that passes its caps. It takes samples, so a worker can
// overshoot by what it takes between two, and none while the worker is idle.
type watch struct {
	kill func(cause error)

	mu      sync.Mutex
	gauge   *confine.Gauge // nil if there is none, or no longer
	caps    caps
	allowed allowances
	busy    int
	due     bool // a sample is scheduled
}

// newWatch also says whether the watch can see anything.
func newWatch(c *child) (*watch, confine.Wall) {
	gauge, err := confine.OpenGauge(c.cmd.Process.Pid)
	if err == nil {
		_, err = gauge.Read()
	}
	detail := fmt.Sprintf("resident memory is checked every %v", confine.GaugeInterval)
	return &watch{kill: c.kill, gauge: gauge}, confine.Outcome(confine.MemoryCap, detail, err)
}

func (w *watch) setCaps(c caps) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.caps = c
}

// rest lowers the caps from those of compiling.
func (w *watch) rest(limits abi.Limits) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.caps = restingCaps(w.usage().Resident, limits)
	w.allowed.peak = allowance(limits, nil) // the initialiser's
}

// begin says that the worker has work, which may take so much memory.
func (w *watch) begin(allowance int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy++
	w.allowed.add(allowance)
	if !w.due {
		w.due = true
		time.AfterFunc(confine.GaugeInterval, w.sample)
	}
}

func (w *watch) end(allowance int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy--
	w.allowed.add(-allowance)
}

func (w *watch) sample() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch used, limit := w.usage(), w.caps.Resident+w.allowed.peak; {
	case used.Resident > limit:
		w.kill(overCap(limit))
	case w.caps.CPU > 0 && used.CPU > w.caps.CPU:
		w.kill(overTime(w.caps.CPU))
	}
	if w.due = w.busy > 0 && w.gauge != nil; w.due {
		time.AfterFunc(confine.GaugeInterval, w.sample)
	}
}

// usage is zero if the worker is gone.
func (w *watch) usage() confine.Usage {
	if w.gauge == nil {
		return confine.Usage{}
	}
	used, _ := w.gauge.Read()
	return used
}

func (w *watch) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.gauge != nil {
		w.gauge.Close()
		w.gauge = nil
	}
}
