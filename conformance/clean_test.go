package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

// stateful reports each piece of its state, changes it as the input's first
// byte says, and then ends as its second byte says.
const stateful = `
  (global $i32 (mut i32) (i32.const 1)) (global $f64 (mut f64) (f64.const 2))
  (global $v128 (mut v128) (v128.const i64x2 3 3)) (global $ref (mut funcref) (ref.null func))
  (table $t 2 funcref) (elem $e func $emit) (data $d "x")
  (func (export "_initialize") (drop (memory.grow (i32.const 1))) (i32.store (i32.const 70000) (i32.const 4)) (global.set $i32 (i32.const 5)))
  (func $report
    (i32.store8 (i32.const 0) (i32.load (i32.const 70000)))
    (i32.store8 (i32.const 1) (i32.load (i32.const 60000)))
    (i32.store8 (i32.const 2) (memory.size))
    (i32.store8 (i32.const 3) (global.get $i32))
    (i32.store8 (i32.const 4) (i32.trunc_f64_u (global.get $f64)))
    (i32.store8 (i32.const 5) (i32x4.extract_lane 0 (global.get $v128)))
    (i32.store8 (i32.const 6) (ref.is_null (global.get $ref)))
    (i32.store8 (i32.const 7) (table.size $t))
    (i32.store8 (i32.const 8) (ref.is_null (table.get $t (i32.const 0))))
    (i64.store8 (i32.const 9) (call $alloc (i64.const 1)))
    (i32.store8 (i32.const 10) (call $fd_close (i32.const 1)))
    (memory.init $d (i32.const 11) (i32.const 0) (i32.const 1))
    (drop (memory.grow (i32.const 1)))
    (i32.store8 (i32.const 12) (i32.load (i32.const 140000)))
    (call $emit (i32.const 0) (i32.const 13)))
  (func $is (param $at i64) (param $c i32) (result i32) (i32.eq (call $input (local.get $at)) (local.get $c)))
  (func (export "invoke") (result i32)
    (call $report)
    (i32.store (i32.const 70000) (i32.const 9)) (i32.store (i32.const 60000) (i32.const 9)) (i32.store (i32.const 140000) (i32.const 9))
    (global.set $i32 (i32.const 9)) (global.set $f64 (f64.const 9))
    (if (call $is (i64.const 0) (i32.const 0x6d)) (then (drop (memory.grow (i32.const 200)))))
    (if (call $is (i64.const 0) (i32.const 0x76)) (then (global.set $v128 (v128.const i64x2 9 9))))
    (if (call $is (i64.const 0) (i32.const 0x72)) (then (global.set $ref (ref.func $emit))))
    (if (call $is (i64.const 0) (i32.const 0x67)) (then (drop (table.grow $t (ref.null func) (i32.const 9)))))
    (if (call $is (i64.const 0) (i32.const 0x73)) (then (table.set $t (i32.const 0) (ref.func $emit))))
    (if (call $is (i64.const 0) (i32.const 0x69)) (then (table.init $t $e (i32.const 0) (i32.const 0) (i32.const 1)) (elem.drop $e)))
    (if (call $is (i64.const 0) (i32.const 0x64)) (then (data.drop $d)))
    (if (call $is (i64.const 1) (i32.const 0x74)) (then (unreachable)))
    (if (call $is (i64.const 1) (i32.const 0x6c)) (then (loop (br 0))))
    (if (call $is (i64.const 1) (i32.const 0x6f)) (then (drop (i32.load (i32.const 200000)))))
    (call $is (i64.const 1) (i32.const 0x65)))`

const importClose = `(import "wasi_snapshot_preview1" "fd_close" (func $fd_close (param i32) (result i32)))`

func TestNothingCarriesOver(t *testing.T) {
	changes := map[string]string{
		"memory and numbers": "-", "memory size": "m", "a vector": "v", "a reference": "r",
		"table size": "g", "a table entry": "s", "an element segment": "i", "a data segment": "d",
	}
	endings := map[string]host.Code{"-": "", "e": host.CodePluginError, "t": host.CodeTrap, "l": host.CodeTimeout}
	clean := []byte{4, 0, 2, 5, 2, 3, 1, 2, 1, 16, 0, 'x', 0}
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, plugin(t, importClose, stateful), host.Spec{Limits: host.Limits{Timeout: 300 * time.Millisecond}})
		for what, change := range changes {
			for ending, want := range endings {
				if want == host.CodeTimeout && change != "m" && change != "s" {
					continue // these two cover both ways of resetting, and a timeout takes time
				}
				if _, err := p.Call(t.Context(), "invoke", []byte(change+ending), nil); codeOf(err) != want {
					t.Fatalf("changing %s: got %v, want %q", what, err, want)
				}
				if got := invoke(t, p, "--", nil).Output; !bytes.Equal(got, clean) {
					t.Errorf("after changing %s and ending with %q: state %v, want %v", what, want, got, clean)
				}
			}
		}
		invoke(t, p, "mo", nil) // the address is there once the memory has grown,
		if _, err := p.Call(t.Context(), "invoke", []byte("-o"), nil); codeOf(err) != host.CodeTrap {
			t.Errorf("memory that an earlier call grew is still in bounds: %v", err)
		}
	})
}

func TestAnInitialiserMayChangeWhatASnapshotCannotKeep(t *testing.T) {
	module := plugin(t, "", `(table $t 1 funcref)
	  (func $start (drop (table.grow $t (ref.null func) (i32.const 6)))) (start $start)
	  (func (export "invoke") (i32.store8 (i32.const 0) (table.grow $t (ref.null func) (i32.const 1))) (call $emit (i32.const 0) (i32.const 1)))`)
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{})
		for range 3 {
			if got := invoke(t, p, "", nil).Output; got[0] != 7 {
				t.Fatalf("the table has %d entries, want 7", got[0])
			}
		}
	})
}

func TestWhatAnInitialiserDrawsIsNotSharedByLiveCalls(t *testing.T) {
	const imports = `(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
	  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock (param i32 i64 i32) (result i32)))`
	eachMode(t, func(t *testing.T, m mode) {
		for _, draw := range []string{`(call $random (i32.const 0) (i32.const 8))`, `(call $clock (i32.const 0) (i64.const 1) (i32.const 0))`} {
			module := plugin(t, imports, `(func (export "_initialize") (drop `+draw+`)) (func (export "invoke") (call $emit (i32.const 0) (i32.const 8)))`)
			same := func(spec host.Spec, opts *host.CallOptions) bool {
				p := m.load(t, module, spec)
				return bytes.Equal(invoke(t, p, "", opts).Output, invoke(t, p, "", opts).Output)
			}
			live, seeded, forced := same(host.Spec{}, nil), same(host.Spec{}, &host.CallOptions{Seed: 1}), same(host.Spec{Snapshot: true}, nil)
			if live || !seeded || !forced {
				t.Errorf("%s is shared: live %v, seeded %v, with Snapshot %v", draw, live, seeded, forced)
			}
		}
	})
}

func TestAGoPlugin(t *testing.T) {
	module := goPlugin(t, "probe")
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{Limits: host.Limits{Memory: 64 << 20, Fuel: 200e6}})
		decode := func(input string, opts *host.CallOptions, into any) host.Result {
			result := invoke(t, p, input, opts)
			if err := json.Unmarshal(result.Output, into); err != nil {
				t.Fatal(err)
			}
			return result
		}
		t.Run("starts clean after every ending", func(t *testing.T) {
			for input, want := range map[string]host.Code{
				`{"do":"hoard","size":40000000}`: "", `{"do":"hoard","size":90000000}`: host.CodeMemory,
				`{"do":"spin"}`: host.CodeFuel, `{"do":"sleep","size":60000}`: host.CodeTimeout, `{}`: host.CodePluginError,
			} {
				for range 3 { // memory that was not given back would add up
					if _, err := p.Call(t.Context(), "invoke", []byte(input), nil); codeOf(err) != want {
						t.Fatalf("%s: got %v, want %q", input, err, want)
					}
				}
				if got := invoke(t, p, `{"do":"count"}`, nil).Output; string(got) != "[1,0]" {
					t.Errorf("after %s: %s", input, got)
				}
			}
		})
		t.Run("draws new random numbers in each live call", func(t *testing.T) {
			seen := map[string]bool{}
			for range 50 {
				var numbers []string
				decode(`{"do":"random"}`, nil, &numbers)
				for _, n := range numbers {
					seen[n] = true
				}
			}
			if len(seen) != 150 {
				t.Errorf("only %d of 150 numbers differ", len(seen))
			}
		})
		t.Run("sees the real time when live", func(t *testing.T) {
			var now time.Time
			before := time.Now()
			decode(`{"do":"now"}`, nil, &now)
			if now.Before(before) || now.After(time.Now()) {
				t.Errorf("it saw %v at %v", now, before)
			}
		})
		t.Run("repeats under a seed", func(t *testing.T) {
			for _, input := range []string{`{"do":"random"}`, `{"do":"now"}`} {
				a, b := invoke(t, p, input, &host.CallOptions{Seed: 7}), invoke(t, p, input, &host.CallOptions{Seed: 7})
				other := invoke(t, p, input, &host.CallOptions{Seed: 8})
				if !bytes.Equal(a.Output, b.Output) || a.Fuel != b.Fuel || bytes.Equal(a.Output, other.Output) {
					t.Errorf("seed 7 gave %s (%d fuel) and %s (%d), seed 8 %s", a.Output, a.Fuel, b.Output, b.Fuel, other.Output)
				}
			}
			var slept int
			if decode(`{"do":"sleep","size":20}`, &host.CallOptions{Seed: 7}, &slept); slept != 20 {
				t.Errorf("a seeded clock moved %d ms in a sleep of 20", slept)
			}
		})
		t.Run("prints to the trace", func(t *testing.T) {
			want := host.Event{Kind: "log", Op: "stdout", Detail: "to standard output\n"}
			if got := invoke(t, p, `{"do":"print"}`, nil).Trace; len(got) != 1 || got[0] != want {
				t.Errorf("trace: %+v", got)
			}
		})
		t.Run("keeps concurrent calls apart", func(t *testing.T) {
			var calls sync.WaitGroup
			for n := range 12 {
				calls.Go(func() {
					for range 10 {
						result, err := p.Call(t.Context(), "invoke", fmt.Appendf(nil, `{"do":"hoard","size":%d}`, n%4<<20), nil)
						if want := strconv.Itoa(n % 4); err != nil || string(result.Output) != want {
							t.Errorf("got %s, %v; want %s", result.Output, err, want)
						}
					}
				})
			}
			calls.Wait()
		})
	})
}

// resident is the memory that this process holds, in bytes.
func resident(t testing.TB) int64 {
	debug.FreeOSMemory()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skip("resident memory is read from /proc, which this system lacks")
	}
	pages, _ := strconv.ParseInt(strings.Fields(string(statm))[1], 10, 64)
	return pages * int64(os.Getpagesize())
}

func TestMemoryStaysFlat(t *testing.T) {
	p := modes[0].load(t, goPlugin(t, "probe"), host.Spec{Limits: host.Limits{Fuel: 5e6}})
	run := func(calls int) int64 {
		for n := range calls {
			input, want := `{"do":"random"}`, host.Code("")
			switch n % 1000 {
			case 0:
				input, want = `{"do":"spin"}`, host.CodeFuel // costs the instance
			case 1:
				input = `{"do":"hoard","size":9000000}` // grows its memory
			case 2:
				input, want = `{}`, host.CodePluginError
			}
			if _, err := p.Call(t.Context(), "invoke", []byte(input), nil); codeOf(err) != want {
				t.Fatalf("call %d: %v", n, err)
			}
		}
		return resident(t)
	}
	warm := run(3000)
	after := run(100_000)
	t.Logf("resident: %d KiB, then %d KiB", warm>>10, after>>10)
	if after-warm > 4<<20 { // 42 bytes a call
		t.Errorf("100,000 calls took the host from %d to %d KiB", warm>>10, after>>10)
	}
}
