package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

const exportImports = `
  (import "extism:host/env" "error_set" (func $error_set (param i64)))
  (import "wasi_snapshot_preview1" "fd_read" (func $fd_read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))`

// exportHelpers has $mark, which adds a letter to the text that $marks outputs,
// and $cat, which copies standard input to standard output.
const exportHelpers = `
  (global $n (mut i32) (i32.const 0))
  (func $mark (param i32) (i32.store8 offset=100 (global.get $n) (local.get 0)) (global.set $n (i32.add (global.get $n) (i32.const 1))))
  (func $marks (call $emit (i32.const 100) (global.get $n)))
  (func $cat (loop $next
    (i32.store (i32.const 0) (i32.const 200)) (i32.store (i32.const 4) (i32.const 3))
    (drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
    (br_if $next (i32.load (i32.const 4)))))`

// Each of these marks its letter.
const (
	startSection  = `(func $start (call $mark (i32.const 0x73))) (start $start)`                                                             // s
	reactorInit   = `(func (export "_initialize") (call $mark (i32.const 0x69)))`                                                            // i
	constructors  = `(func $ctors (export "__wasm_call_ctors") (call $mark (i32.const 0x63)))`                                               // c
	haskellInit   = `(func (export "hs_init") (param i32 i32) (call $mark (i32.add (i32.const 0x68) (i32.or (local.get 0) (local.get 1)))))` // h
	reseedHook    = `(func (export "airlock_reseed") (call $mark (i32.const 0x72)))`                                                         // r
	outputOfMarks = `(func (export "invoke") (call $marks))`
)

var exportCases = []struct {
	name, code string
	export     string // "invoke" if empty
	want       expectation
	stock      string // why the stock host differs
}{
	{name: "no result", code: `(func (export "invoke"))`},
	{name: "status 0", code: `(func (export "invoke") (result i32) (i32.const 0))`},
	{name: "a negative status", code: `(func (export "invoke") (result i32) (call $emit (i32.const 0) (i32.const 1)) (i32.const -1))`,
		want: expectation{failure: "plugin_error: it ended with status -1"}},
	{name: "an i64 status", code: `(func (export "invoke") (result i64) (i64.const 2))`,
		want: expectation{failure: "plugin_error: it ended with status 2"}},
	{name: "the high half of an i64 is ignored", code: `(func (export "invoke") (result i64) (i64.const 0x100000000))`},
	{name: "an error is preferred to the status",
		code: `(data (i32.const 0) "oh") (func (export "invoke") (result i32) (call $error_set (call $block (i32.const 0) (i32.const 2))) (i32.const 1))`,
		want: expectation{failure: "plugin_error: oh"}},
	{name: "a missing export", code: `(func (export "other"))`,
		want: expectation{failure: `invalid_module: the module has no export "invoke" that can be called (it has: other)`}},
	{name: "a parameter", code: `(func (export "invoke") (param i32))`, want: expectation{failure: "invalid_module"}},
	{name: "two results", code: `(func (export "invoke") (result i32 i32) (i32.const 0) (i32.const 0))`, want: expectation{failure: "invalid_module"}},
	{name: "a float result", code: `(func (export "invoke") (result f32) (f32.const 0))`, want: expectation{failure: "invalid_module"},
		stock: "it takes the bits for a status"},

	{name: "a start function", code: startSection + outputOfMarks, want: expectation{output: "s"}},
	{name: "_initialize", code: startSection + reactorInit + outputOfMarks, want: expectation{output: "si"}},
	{name: "__wasm_call_ctors", code: constructors + outputOfMarks, want: expectation{output: "c"}},
	{name: "_initialize instead of __wasm_call_ctors", code: constructors + reactorInit + outputOfMarks, want: expectation{output: "i"}},
	{name: "hs_init", code: haskellInit + reactorInit + outputOfMarks, want: expectation{output: "ih"}},
	{name: "_start is no initialiser", code: `(func (export "_start") (call $mark (i32.const 0x21)))` + outputOfMarks},
	{name: "airlock_reseed", code: reseedHook + reactorInit + outputOfMarks, want: expectation{output: "ir"}, stock: "it is Airlock's"},

	{name: "a command", export: "_start", code: `(func (export "_start") (call $cat))`,
		want: expectation{output: "some input"}, stock: "standard output is never its result"},
	{name: "a command that exits with 0", export: "_start", code: `(func (export "_start") (call $cat) (call $exit (i32.const 0)) unreachable)`,
		want: expectation{output: "some input"}, stock: "standard output is never its result"},
	{name: "a command that exits with 4", export: "_start", code: `(func (export "_start") (call $exit (i32.const 4)))`,
		want: expectation{failure: "plugin_error: it ended with status 4"}},
	{name: "a command that sets an output", export: "_start", code: `(func (export "_start") (call $cat) (call $mark (i32.const 0x21)) (call $marks))`,
		want: expectation{output: "!", log: []string{"stdout some input"}}},
	{name: "a command runs its own constructors", export: "_start", code: startSection + constructors + `(func (export "_start") (call $ctors) (call $marks))`,
		want: expectation{output: "sc"}},
	{name: "a command that is also a reactor", export: "_start", code: reactorInit + `(func (export "_start") (call $mark (i32.const 0x21)) (call $marks))`,
		want: expectation{output: "!"}},
}

func TestABIExports(t *testing.T) {
	for _, c := range exportCases {
		t.Run(c.name, func(t *testing.T) {
			module, export, fuel := plugin(t, exportImports, exportHelpers+c.code), cmp.Or(c.export, "invoke"), fuelBook{}
			eachMode(t, func(t *testing.T, m mode) {
				call := m.caller(t, module, host.Spec{}, nil)
				for range 2 {
					got := call(export, "some input")
					reportFaults(t, c.want.missed(got, false))
					if got.err == nil {
						fuel.check(t, export, got.fuel)
					}
				}
			})
			judgeStock(t, c.stock, c.want.missed(stockCaller(t, module, host.Spec{})(export, "some input"), true))
		})
	}
}

// Each export gives status 0 if the memory has the size that it was declared with.
func TestABIMemoriesOfEveryShape(t *testing.T) {
	for shape, pages := range map[string]int{"0": 0, "0 0": 0, "0 1": 0, "1 1": 1, "1 2": 1} {
		module := wat(t, fmt.Sprintf(`(memory %s)
		  (func $size (export "size") (result i32) (i32.ne (memory.size) (i32.const %d)))
		  (func (export "grow") (result i32) (call $size) (drop (memory.grow (i32.const 1))))`, shape, pages))
		eachMode(t, func(t *testing.T, m mode) {
			call := m.caller(t, module, host.Spec{}, nil)
			for _, export := range []string{"size", "grow", "size", "size", "grow", "grow"} {
				if err := call(export, "").err; err != nil {
					t.Errorf("%s with (memory %s): %v", export, shape, err)
				}
			}
		})
	}
}

func TestABIInitialisersAreNotListed(t *testing.T) {
	module := plugin(t, exportImports, exportHelpers+startSection+reactorInit+constructors+haskellInit+reseedHook+outputOfMarks+`(func (export "_start"))`)
	eachMode(t, func(t *testing.T, m mode) {
		if got, want := m.load(t, module, host.Spec{}).Exports(), []string{"_start", "invoke"}; !slices.Equal(got, want) {
			t.Errorf("the exports are %q, want %q", got, want)
		}
	})
}

func TestABIAnInitialiserThatFails(t *testing.T) {
	for body, want := range map[string]string{
		`unreachable`:                "trap: in its initialiser: unreachable",
		`(call $exit (i32.const 0))`: "plugin_error: in its initialiser: it exited",
		`(call $exit (i32.const 2))`: "plugin_error: in its initialiser: it ended with status 2",
	} {
		module := plugin(t, exportImports, `(func (export "_initialize") `+body+`)`)
		eachMode(t, func(t *testing.T, m mode) {
			_, err := m.tryLoad(t, module, host.Spec{})
			reportFaults(t, expectation{failure: want}.missed(ending{err: err}, false))
		})
	}
}

// The hook stands for one draw of the initialiser, which all calls then share.
// With a second draw, each live call is initialised anew.
func TestABIReseedCoversOneDraw(t *testing.T) {
	const draw = `(drop (call $random_get (i32.const %d) (i32.const 16)))`
	for draws, shared := range map[int]bool{1: true, 2: false} {
		module := plugin(t, exportImports, fmt.Sprintf(`
		  (func (export "_initialize") %s) (func (export "airlock_reseed") %s)
		  (func (export "invoke") (call $emit (i32.const 0) (i32.const 32)))`,
			strings.Repeat(fmt.Sprintf(draw, 0), draws), fmt.Sprintf(draw, 16)))
		eachMode(t, func(t *testing.T, m mode) {
			p := m.load(t, module, host.Spec{})
			a, b := invoke(t, p, "", nil).Output, invoke(t, p, "", nil).Output
			if slices.Equal(a[:16], b[:16]) != shared || slices.Equal(a[16:], b[16:]) {
				t.Errorf("with %d draws in the initialiser, two calls gave %x and %x", draws, a, b)
			}
		})
	}
}

func TestABIStep(t *testing.T) {
	module := plugin(t, `
	  (import "airlock:host/v1" "step" (func $step (param i64 i64)))
	  (import "extism:host/env" "length" (func $length (param i64) (result i64)))`, `
	  (data (i32.const 0) "sum[1,2]")
	  (func (export "invoke") (result i64) (local $name i64) (local $value i64)
	    (call $step (local.tee $name (call $block (i32.const 0) (i32.const 3))) (local.tee $value (call $block (i32.const 3) (i32.const 5))))
	    (call $step (i64.const 0) (i64.const 0))
	    (i64.add (call $length (local.get $name)) (call $length (local.get $value))))`) // 0 once both are freed
	eachMode(t, func(t *testing.T, m mode) {
		want := []host.Event{{Kind: "step", Target: "sum", Detail: "[1,2]"}, {Kind: "step"}}
		if got := invoke(t, m.load(t, module, host.Spec{}), "", nil).Trace; !slices.Equal(got, want) {
			t.Errorf("the trace is %+v, want %+v", got, want)
		}
	})
}
