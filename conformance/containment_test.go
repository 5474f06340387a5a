//go:build unix

package conformance

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

const (
	misdeedDir = "testdata/containment"

	// A case that should end by its timeout gets the short one. The rest get the
	// long one, so that a busy machine cannot change their code.
	shortTimeout, stockTimeout, longTimeout = 250 * time.Millisecond, 500 * time.Millisecond, time.Minute
	// timeSlack is for a busy machine. BenchmarkOverrun has the real figure.
	timeSlack = 4 * time.Second

	smallMemory, largeMemory = 16 << 20, 256 << 20
	// memorySlack is what a process may take beyond the memory limit: a native
	// stack, a response, garbage, and in a worker the program itself.
	memorySlack = 64 << 20
)

// misdeed is a plugin that misbehaves, and how that must end.
type misdeed struct {
	name string // and its file, unless it has a generate
	want host.Code
	says string // part of the message, which shows that the right wall stopped it

	generate func(testing.TB) []byte
	export   string      // empty means invoke
	limits   host.Limits // see spec for the defaults
	atLoad   bool        // it is Load that fails
	// workerOnly is for what only a worker can stop.
	workerOnly bool
	// uncounted is memory that it takes although Limits.Memory does not count it.
	uncounted int64
}

func (d misdeed) spec(s *scene) host.Spec {
	timeout := longTimeout
	if d.want == host.CodeTimeout {
		timeout = shortTimeout
	}
	limits := d.limits
	limits.Timeout, limits.Memory = cmp.Or(limits.Timeout, timeout), cmp.Or(limits.Memory, smallMemory)
	limits.Write, limits.Files = writeQuota, fileQuota
	return host.Spec{Name: d.name, Grants: s.grants(), Limits: limits}
}

func (d misdeed) module(t testing.TB, s *scene) []byte {
	if d.generate != nil {
		return d.generate(t)
	}
	text := misdeedFile(t, d.name)
	if strings.Contains(text, "(module") {
		return wat(t, text)
	}
	return misbehaving(t, s.fillIn(text))
}

func misdeedFile(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join(misdeedDir, name+".wat"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// misbehaving makes a module of text that defines $misbehave.
func misbehaving(t testing.TB, text string) []byte {
	return plugin(t, misdeedFile(t, "lib/imports"), misdeedFile(t, "lib/helpers")+text)
}

// toll is what a misdeed cost.
type toll struct {
	overrun time.Duration // past the timeout; negative if it ended before
	peaks
}

// contain runs a misdeed, and checks all that must hold of it. Nothing else may
// run meanwhile, since it measures this whole process.
func (d misdeed) contain(t testing.TB, m mode) toll {
	s := newScene(t)
	spec := d.spec(s)
	spec.Engine, spec.Isolation = m.engine, m.isolation
	module := d.module(t, s)
	input := binary.LittleEndian.AppendUint64(nil, uint64(spec.Limits.Timeout))
	needCommands(t)
	h, err := host.New(&host.Options{Warn: func(message string) { t.Log(message) }})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()

	stopWatching := watchPeaks(t)
	start := time.Now()
	var result host.Result
	p, err := h.Load(t.Context(), module, &spec)
	if failed := err != nil; failed != d.atLoad {
		t.Fatalf("Load gave %v; should it fail? %v", err, d.atLoad)
	} else if !failed {
		start = time.Now()
		result, err = p.Call(t.Context(), cmp.Or(d.export, "invoke"), input, nil)
	}
	cost := toll{time.Since(start) - spec.Limits.Timeout, stopWatching()}

	d.checkEnding(t, result, err)
	d.checkToll(t, m, cost, spec.Limits)
	s.checkUnharmed(t, fmt.Sprintf("%s %v %+v", result.Output, err, result.Trace))
	if d.atLoad {
		if p, err = h.Load(t.Context(), misbehaving(t, "(func $misbehave)"), &spec); err != nil {
			t.Fatalf("the next load: %v", err)
		}
	}
	if next, err := p.Call(t.Context(), "ping", nil, nil); err != nil || string(next.Output) != "pong" {
		t.Errorf("the next call gave %q, %v", next.Output, err)
	}
	return cost
}

func (d misdeed) checkEnding(t testing.TB, result host.Result, err error) {
	const maxMessage, maxTrace = 8 << 10, 2 << 20
	message := fmt.Sprint(err)
	if codeOf(err) != d.want || !strings.Contains(message, d.says) {
		t.Errorf("got %q: %.300s\nwant %q: ...%s...", codeOf(err), message, d.want, d.says)
	}
	if result.Output != nil {
		t.Errorf("it has output: %.80q", result.Output)
	}
	if trace := fmt.Sprint(result.Trace); len(message) > maxMessage || len(trace) > maxTrace {
		t.Errorf("it left a message of %d bytes and a trace of %d", len(message), len(trace))
	}
	denied := slices.ContainsFunc(result.Trace, func(e host.Event) bool { return e.Denied })
	if !d.atLoad && denied != (d.want == host.CodeDenied) {
		t.Errorf("a denial in the trace: %v; the trace is %.500s", denied, fmt.Sprint(result.Trace))
	}
}

func (d misdeed) checkToll(t testing.TB, m mode, cost toll, limits host.Limits) {
	t.Logf("%v past the timeout; %d MiB here, %d MiB in the worker", cost.overrun.Round(time.Millisecond), cost.own>>20, cost.worker>>20)
	if cost.overrun > timeSlack {
		t.Errorf("it ran %v past its timeout of %v", cost.overrun, limits.Timeout)
	}
	if !cost.measured || raceDetector() {
		return
	}
	if bound := limits.Memory + d.uncounted + memorySlack; max(cost.own, cost.worker) > bound {
		t.Errorf("it took %d MiB here and %d MiB in the worker: the bound is %d", cost.own>>20, cost.worker>>20, bound>>20)
	}
	if m.isolation == host.Process && !d.atLoad && cost.worker == 0 {
		t.Error("found no worker to measure")
	}
}

// raceDetector reports whether that is on, which multiplies a program's memory.
func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func (d misdeed) runsIn(m mode) bool { return !d.workerOnly || m.isolation == host.Process }

func TestContainment(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		for _, d := range misdeeds {
			if d.runsIn(m) {
				t.Run(d.name, func(t *testing.T) { d.contain(t, m) })
			}
		}
	})
}

// The misdeeds would also fail if their helpers were broken, or nothing granted.
func TestContainmentAllowsWhatIsGranted(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		for _, c := range []struct{ first, action, want string }{
			{"note", "$steal", noteText},
			{"/out/new", "$spoil", "100 bytes"},
			{`{"url": "{server}/redirect?to=/hello"}`, "$fetch", helloText},
		} {
			s := newScene(t)
			text := fmt.Sprintf("(data (i32.const 0) %q) (func $misbehave (call %s))", s.fillIn(c.first), c.action)
			result := invoke(t, m.load(t, misbehaving(t, text), misdeed{}.spec(s)), "", nil)
			if trace := fmt.Sprint(result.Trace); string(result.Output) != "pong" || !strings.Contains(trace, c.want) {
				t.Errorf("%s of %s: output %q, trace %s", c.action, c.first, result.Output, trace)
			}
		}
	})
}

// A call that succeeds keeps its instance, which must not keep all that it took.
func TestContainmentOfAnIdleInstance(t *testing.T) {
	module := misbehaving(t, `(global $left (mut i32) (i32.const 2000))
	  (func $misbehave
	    (global.set $left (i32.sub (global.get $left) (i32.const 1)))
	    (if (global.get $left) (then `+withLargeFrame("(call $misbehave)")+`)))`)
	p := modes[0].load(t, module, host.Spec{})
	before := resident(t)
	invoke(t, p, "", nil)
	if kept := resident(t) - before; kept > 8<<20 && !raceDetector() {
		t.Errorf("after a call with a stack of 32 MB, it keeps %d MiB", kept>>20)
	}
}

func TestContainmentRunsEveryFile(t *testing.T) {
	paths, _ := filepath.Glob(misdeedDir + "/*/*.wat")
	for _, path := range paths {
		name := strings.TrimSuffix(strings.TrimPrefix(path, misdeedDir+"/"), ".wat")
		if !strings.HasPrefix(name, "lib/") && !slices.ContainsFunc(misdeeds, func(d misdeed) bool { return d.name == name }) {
			t.Errorf("%s is not among the misdeeds", path)
		}
	}
}

// BenchmarkOverrun gives a timeout of 0.5 s to each case that ends by one, and
// reports the longest that any ran past it. The aim is 100 ms, on idle cores. It
// also reports the most memory that any case with a limit of 16 MiB took. Memory
// includes compiling, and so does the time of a case that fails in Load.
func BenchmarkOverrun(b *testing.B) {
	for _, m := range modes {
		b.Run(m.name, func(b *testing.B) {
			var overrun, own, worker worst
			for b.Loop() {
				for _, d := range misdeeds {
					if d.want == host.CodeTimeout {
						d.limits.Timeout = stockTimeout
					}
					if !d.runsIn(m) {
						continue
					}
					cost := d.contain(quiet{b}, m)
					overrun.add(d.name, cost.overrun.Seconds()*1000)
					if cmp.Or(d.limits.Memory, smallMemory) == smallMemory {
						own.add(d.name, float64(cost.own>>20))
						worker.add(d.name, float64(cost.worker>>20))
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			overrun.report(b, "overrun-ms")
			own.report(b, "host-MiB")
			if m.isolation == host.Process {
				worker.report(b, "worker-MiB")
			}
		})
	}
}

// quiet drops log lines, of which a benchmark shows only the first ten.
type quiet struct{ testing.TB }

func (quiet) Logf(string, ...any) {}

// worst ranks cases by a figure.
type worst []figure

type figure struct {
	name  string
	value float64
}

func (w *worst) add(name string, value float64) { *w = append(*w, figure{name, value}) }

func (w worst) report(b *testing.B, unit string) {
	slices.SortFunc(w, func(x, y figure) int { return cmp.Compare(y.value, x.value) })
	b.ReportMetric(w[0].value, unit)
	var names []string
	for _, f := range w[:5] {
		names = append(names, fmt.Sprintf("%s %.0f", f.name, f.value))
	}
	b.Logf("%s: %s", unit, strings.Join(names, ", "))
}
