package conformance

import (
	"fmt"
	"testing"

	"github.com/airlock/airlock/host"
)

const trapFixtures = `
  (memory 1) (data $bytes "abc")
  (table 2 funcref) (elem (i32.const 0) $recurse) (elem $funcs func $recurse)
  (func $recurse (call $recurse))`

// traps has, for each message, code that must end with it.
var traps = map[string][]string{
	"unreachable":          {`unreachable`},
	"call stack exhausted": {`(call $recurse)`, `(call_indirect (i32.const 0))`},
	"integer divide by zero": {
		`(drop (i32.div_u (i32.const 1) (i32.const 0)))`,
		`(drop (i64.div_s (i64.const 1) (i64.const 0)))`,
		`(drop (i32.rem_s (i32.const 1) (i32.const 0)))`,
	},
	"integer overflow": {
		`(drop (i32.div_s (i32.const 0x80000000) (i32.const -1)))`,
		`(drop (i64.div_s (i64.const 0x8000000000000000) (i64.const -1)))`,
		`(drop (i32.trunc_f32_s (f32.const 3e9)))`,
		`(drop (i64.trunc_f64_u (f64.const -1)))`,
	},
	"invalid conversion to integer": {
		`(drop (i32.trunc_f32_s (f32.const nan)))`,
		`(drop (i64.trunc_f64_u (f64.const nan)))`,
	},
	"out of bounds memory access": {
		`(drop (i32.load (i32.const 65533)))`,
		`(i64.store offset=0xffffffff (i32.const -1) (i64.const 0))`,
		`(drop (v128.load (i32.const 65521)))`,
		`(memory.fill (i32.const 1) (i32.const 0) (i32.const 65536))`,
		`(memory.copy (i32.const 0) (i32.const 65537) (i32.const 0))`,
		`(memory.init $bytes (i32.const 0) (i32.const 0) (i32.const 4))`,
		`(data.drop $bytes) (memory.init $bytes (i32.const 0) (i32.const 0) (i32.const 1))`,
	},
	"invalid table access": {
		`(call_indirect (i32.const 1))`,
		`(call_indirect (i32.const 2))`,
		`(drop (table.get (i32.const 2)))`,
		`(table.set (i32.const 2) (ref.null func))`,
		`(table.fill (i32.const 1) (ref.null func) (i32.const 2))`,
		`(table.copy (i32.const 1) (i32.const 0) (i32.const 2))`,
		`(table.init $funcs (i32.const 0) (i32.const 0) (i32.const 2))`,
		`(elem.drop $funcs) (table.init $funcs (i32.const 0) (i32.const 0) (i32.const 1))`,
	},
	"indirect call type mismatch": {`(drop (call_indirect (result i32) (i32.const 0)))`},
}

func TestABITraps(t *testing.T) {
	text := trapFixtures
	for _, bodies := range traps {
		for _, body := range bodies {
			text += fmt.Sprintf("(func (export %q) %s)", body, body)
		}
	}
	module, fuel := wat(t, text), fuelBook{}
	eachMode(t, func(t *testing.T, m mode) {
		call := m.caller(t, module, host.Spec{}, nil)
		for message, bodies := range traps {
			for _, body := range bodies {
				got := call(body, "")
				if want := "trap: " + message; got.failure() != want {
					t.Errorf("%s ended with %q, want %q", body, got.failure(), want)
				}
				fuel.check(t, body, got.fuel)
			}
		}
	})
}

// Wasmtime would take most of these, and wazero would not.
func TestABIRefusesTheSameModules(t *testing.T) {
	for name, text := range map[string]string{
		"data past its memory": `(memory 1) (data (i32.const 65535) "ab")`,
		"two memories":         `(memory 1) (memory 1)`,
		"a 64-bit memory":      `(memory i64 1)`,
		"threads":              `(memory 1) (func (drop (i32.atomic.load (i32.const 0))))`,
		"exceptions":           `(tag $t) (func (throw $t))`,
		"tail calls":           `(func $f (return_call $f))`,
		"GC":                   `(type (struct))`,
		"extended constants":   `(global i32 (i32.add (i32.const 1) (i32.const 2)))`,
		"relaxed SIMD":         `(func (param v128) (drop (i8x16.relaxed_swizzle (local.get 0) (local.get 0))))`,
	} {
		eachMode(t, func(t *testing.T, m mode) {
			if _, err := m.tryLoad(t, wat(t, text), host.Spec{}); codeOf(err) != host.CodeInvalidModule {
				t.Errorf("loading a module with %s gave %v, want invalid_module", name, err)
			}
		})
	}
}

// These are the prices that docs/abi.md gives.
func TestABIFuel(t *testing.T) {
	prices := map[string]int64{
		`(block (loop nop)) (drop (i32.const 0))`:                                    2,
		`(memory.fill (i32.const 0) (i32.const 0) (i32.const 800))`:                  4 + 800/8,
		`(memory.copy (i32.const 0) (i32.const 8) (i32.const 800))`:                  4 + 800/8,
		`(table.fill (i32.const 0) (ref.null func) (i32.const 50))`:                  4 + 50,
		`(drop (memory.grow (i32.const 1)))`:                                         3 + 20,
		`(drop (call $alloc (i64.const 800)))`:                                       3 + 20 + 800/8,
		`(drop (call $mkdir (i32.const 3) (i32.const 0) (i32.const 1)))`:             5 + 20 + 1000,
		`(if (i32.const 0) (then (drop (i32.const 0))) (else (drop (i32.const 0))))`: 4,
	}
	text := `(table 50 funcref) (data (i32.const 0) "d")`
	for body := range prices {
		text += fmt.Sprintf("(func (export %q) %s)", body, body)
	}
	module := plugin(t, `(import "wasi_snapshot_preview1" "path_create_directory" (func $mkdir (param i32 i32 i32) (result i32)))`, text)
	eachMode(t, func(t *testing.T, m mode) {
		call := m.caller(t, module, host.Spec{}, nil)
		for body, want := range prices {
			if got := call(body, ""); got.err != nil || got.fuel != want {
				t.Errorf("%s took %d fuel (error: %v), want %d", body, got.fuel, got.err, want)
			}
		}
	})
}

// The engines hand out fuel in slices of different sizes. This call spends many.
func TestABIFuelOfALongCall(t *testing.T) {
	module := plugin(t, "", `(func (export "invoke") (local $i i32) (loop $next
	  (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 3000000)))))`)
	const want = 7 * 3_000_000
	eachMode(t, func(t *testing.T, m mode) {
		for limit, code := range map[int64]host.Code{0: "", want: "", want - 1: host.CodeFuel} {
			got := m.caller(t, module, host.Spec{Limits: host.Limits{Fuel: limit}}, nil)("invoke", "")
			if codeOf(got.err) != code || got.err == nil && got.fuel != want {
				t.Errorf("under a limit of %d it took %d fuel and ended with %v, want %d and %q", limit, got.fuel, got.err, want, code)
			}
		}
	})
}
