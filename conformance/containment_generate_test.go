//go:build unix

package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

// These misdeeds are too long for a file, or are not valid text.

// numbered repeats a format with each number below n.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

// workWhileUnwinding dives 100,000 calls deep at little cost, and does seconds of
// work on the way back, where it enters no function and no loop.
func workWhileUnwinding(t testing.TB) []byte {
	return misbehaving(t, `
	  (func $dive (param $n i32) (result f64)
	    (if (result f64) (local.get $n) (then (call $dive (i32.sub (local.get $n) (i32.const 1)))) (else (f64.const 2)))
	    `+strings.Repeat("f64.sqrt f64.const 3 f64.add ", 10_000)+`)
	  (func $misbehave (f64.store (i32.const 0) (call $dive (i32.const 100_000))))`)
}

// wideBranches loops on a branch that moves 1,000 values, as a single instruction.
func wideBranches(t testing.TB) []byte {
	return misbehaving(t, `(func $misbehave `+numbered(1000, "(i64.load (i32.const %d))")+`
	  (loop (param `+strings.Repeat("i64 ", 1000)+`)
	    (i64.load (i32.const 0))
	    (br_if 0 (i32.load (i32.const 3000)))
	    `+strings.Repeat("i64.xor ", 1000)+` (global.set $began)))`)
}

// faultsWithNoLoop touches 30,000 new pages with no loop and no call. After each
// 500 stores it jumps over a stretch of code, and so over any check in that.
func faultsWithNoLoop(t testing.TB) []byte {
	var code strings.Builder
	for i := range 15_000 {
		fmt.Fprintf(&code, "(i32.store (i32.const %d) (i32.const -1))", i*8192+4094)
		if i%500 == 0 {
			code.WriteString("(block (br_if 0 (i32.load (i32.const 3000)))" + strings.Repeat("(drop (i32.const 0))", 1300) + ")")
		}
	}
	return misbehaving(t, `(func $misbehave (call $grow (i32.const 4000)) (call $await_last_moment)`+code.String()+`(call $spin))`)
}

// largeMemoryInit copies a data segment of 16 MiB to untouched memory.
func largeMemoryInit(t testing.TB) []byte {
	return misbehaving(t, `(data $large "`+strings.Repeat("x", 16<<20)+`")
	  (func $misbehave
	    (call $grow (i32.const 256))
	    (call $await_last_moment)
	    (loop (memory.init $large (i32.const 65536) (i32.const 0) (i32.const 16_777_216)) (br 0)))`)
}

// manyElements has no table, but a segment that an engine expands in each instance.
func manyElements(t testing.TB) []byte {
	return wat(t, `(module (func) (elem func `+strings.Repeat("0 ", 1_000_000)+`))`)
}

// framesOfLocals recurses with 1,000 vectors in locals.
func framesOfLocals(t testing.TB) []byte {
	return misbehaving(t, `(func $misbehave (local `+strings.Repeat("v128 ", 1000)+`)`+
		numbered(1000, "(local.set %[1]d (v128.load (i32.const %[1]d)))")+`(call $misbehave)`+
		numbered(1000, "(v128.store (i32.const %[1]d) (local.get %[1]d))")+`)`)
}

// framesOfOperands recurses with 1,000 vectors on the operand stack, and no local.
func framesOfOperands(t testing.TB) []byte {
	return misbehaving(t, `(func $misbehave `+withLargeFrame("(call $misbehave)")+`)`)
}

// withLargeFrame holds 16 kB of operands across a call.
func withLargeFrame(call string) string {
	return numbered(1000, "(i32.const 0) (v128.load (i32.const %d))") + call + strings.Repeat("v128.store ", 1000)
}

// framesOfSpills recurses in a function that never holds more than one value, but
// holds 1,000 in turn across calls. A compiler may give each a place of its own.
func framesOfSpills(t testing.TB) []byte {
	return misbehaving(t, `(func $misbehave (call $misbehave)`+
		numbered(1000, "(i32.const 0) (v128.load (i32.const %d)) (call $pong) (v128.store)")+`)`)
}

// framesWithLongNames recurses in a function whose name, which a stack trace would
// repeat for each frame, has 90,000 letters.
func framesWithLongNames(t testing.TB) []byte {
	name := "$" + strings.Repeat("n", 90_000)
	return misbehaving(t, fmt.Sprintf(`(func %[1]s (call %[1]s)) (func $misbehave (call %[1]s))`, name))
}

// truncatedModule is the first half of a good one.
func truncatedModule(t testing.TB) []byte {
	module := misbehaving(t, "(func $misbehave)")
	return module[:len(module)/2]
}

const moduleHeader = "\x00asm\x01\x00\x00\x00"

// oversizedModule is one byte too long.
func oversizedModule(testing.TB) []byte {
	module := make([]byte, host.MaxModule+1)
	copy(module, moduleHeader)
	return module
}

// falseCount claims four thousand million types in a section of five bytes.
func falseCount(testing.TB) []byte {
	return []byte(moduleHeader + "\x01\x05\xff\xff\xff\xff\x0f")
}

// tooManyLocals declares four thousand million locals in one function.
func tooManyLocals(testing.TB) []byte {
	const types, funcs = "\x01\x04\x01\x60\x00\x00", "\x03\x02\x01\x00"
	return []byte(moduleHeader + types + funcs + "\x0a\x0a\x01\x08\x01\xff\xff\xff\xff\x0f\x7e\x0b")
}

// costlyToCompile is small, but has 3,000 locals that each change in 3,000 nested
// loops: nine million values for a compiler to place.
func costlyToCompile(t testing.TB) []byte {
	const n = 3000
	return wat(t, `(module (func (export "invoke") (local `+strings.Repeat("i32 ", n)+`)`+strings.Repeat("loop ", n)+
		numbered(n, "(local.set %[1]d (i32.add (local.get %[1]d) (local.get 0)))")+
		numbered(n, "(br_if 0 (local.get %d)) end")+`))`)
}
