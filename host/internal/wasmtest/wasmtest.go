// Package wasmtest assembles the modules that tests write as text.
package wasmtest

import (
	"sync"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

// Wat assembles a module from the WebAssembly text format.
func Wat(t testing.TB, text string) []byte {
	t.Helper()
	module, err := wasmtime.Wat2Wasm(text)
	if err != nil {
		t.Fatalf("assembling a test module: %v", err)
	}
	return module
}

// Valid reports why Wasmtime does not take a binary for WebAssembly 2.0, or nil.
func Valid(binary []byte) error { return wasmtime.ModuleValidate(validator(), binary) }

var validator = sync.OnceValue(func() *wasmtime.Engine {
	config := wasmtime.NewConfig()
	config.SetWasmMultiMemory(false)
	config.SetWasmRelaxedSIMD(false)
	config.SetWasmTailCall(false)
	config.SetWasmMemory64(false)
	config.SetWasmThreads(false)
	return wasmtime.NewEngineWithConfig(config)
})

// Everything uses each section, each form of segment, and each shape of
// instruction: the seed of the fuzz targets.
const Everything = `(module
  (type $unary (func (param i32) (result i32)))
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (table $t 4 8 funcref) (table $x 1 externref) (table $u 2 funcref)
  (memory (export "memory") 1 9)
  (global $n (export "n") (mut i32) (i32.const -70000))
  (global $w (mut i64) (i64.const 0x7fffffffffffffff))
  (global $f f32 (f32.const 1.5)) (global $d (mut f64) (f64.const 2.5))
  (global $v (mut v128) (v128.const i64x2 1 2)) (global $r (mut funcref) (ref.func $twice))
  (elem (i32.const 0) $twice $alloc) (elem $passive func $twice) (elem (table $u) (i32.const 0) func $twice)
  (elem declare func $pair) (elem (i32.const 2) funcref (ref.null func) (ref.func $twice))
  (elem funcref (ref.null func)) (elem (table $x) (i32.const 0) externref (ref.null extern))
  (data (i32.const 8) "active") (data $bytes "passive")
  (start $start)
  (func $start (global.set $n (i32.const 1)))
  (func $twice (type $unary) (i32.add (local.get 0) (local.get 0)))
  (func $pair (result i32 i64) (i32.const 1) (i64.const 2) (return))
  (func (export "run") (result i32) (local $pc i32) (local f64)
    (loop $top (block $b (block $a (br_table $a $b (local.get $pc)))
      (local.set $pc (i32.const 1)) (br $top)))
    (call $pair) (block (param i32 i64) (result i32) (drop)) (drop)
    (if (result i32) (global.get $n) (then (i32.const 1)) (else (unreachable))) (br_if 0 (i32.const 0)) (drop)
    (memory.init $bytes (i32.const 0) (i32.const 0) (i32.const 3)) (data.drop $bytes)
    (memory.copy (i32.const 1) (i32.const 0) (i32.const 4)) (memory.fill (i32.const 9) (i32.const 7) (i32.const 2))
    (drop (memory.grow (memory.size)))
    (table.init $t $passive (i32.const 3) (i32.const 0) (i32.const 1)) (elem.drop $passive)
    (table.copy $t $u (i32.const 1) (i32.const 0) (i32.const 1))
    (table.fill $u (i32.const 0) (ref.func $pair) (table.size $u))
    (drop (table.grow $t (table.get $t (i32.const 0)) (i32.const 1)))
    (table.set $x (i32.const 0) (ref.null extern))
    (global.set $v (i8x16.shuffle 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 31 (v128.load (i32.const 0)) (global.get $v)))
    (v128.store8_lane 3 (i32.const 0) (f64x2.sqrt (i32x4.replace_lane 1 (v128.load32_zero (i32.const 0)) (i32.const 5))))
    (i64.store offset=16 (i32.const 0) (i64.trunc_sat_f64_s (f64.const 1e300)))
    (call_indirect $t (type $unary) (select (result i32) (i32.const 0) (i32.const 1) (i32.const 1)) (i32.const 0))))`
