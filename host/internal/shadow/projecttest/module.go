package projecttest

import (
	"fmt"
	"strings"
	"time"
)

// A Step is something that a test tool does, as WebAssembly text. A tool is a
// list of them.
type Step string

// Steps that never return.
const (
	Crash Step = `(unreachable)`
	Spin  Step = `(loop $forever (br $forever)) (unreachable)`
)

// Answer ends the call with this output.
func Answer(text string) Step {
	return Step(fmt.Sprintf(`(call $output %s (i64.const %d)) (return (i32.const 0))`, block(text), len(text)))
}

// Fail ends the call with this error.
func Fail(text string) Step {
	return Step(fmt.Sprintf(`(call $error %s) (return (i32.const 1))`, block(text)))
}

// Print writes to the plugin's standard output.
func Print(text string) Step {
	return Step(fmt.Sprintf(`%s (i32.store (i32.const 0) (i32.const 256)) (i32.store (i32.const 4) (i32.const %d))
		(drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))`, spell(text), len(text)))
}

// Sleep waits. Under synctest, that is on the fake clock.
func Sleep(d time.Duration) Step {
	return Step(fmt.Sprintf(`(i64.store (i32.const 40) (i64.const %d))
		(drop (call $poll (i32.const 16) (i32.const 64) (i32.const 1) (i32.const 8)))`, d))
}

// On takes a step only if the arguments start {"do":"word, going by its first letter.
func On(word string, step Step) Step {
	return Step(fmt.Sprintf(`(if (i64.gt_u (call $length) (i64.const 7)) (then
		(if (i32.eq (call $byte (i64.const 7)) (i32.const %d)) (then %s))))`, word[0], step))
}

// OnLoad takes a step in the initialiser.
func OnLoad(step Step) Step { return onLoad + step }

const onLoad = "(;on load;)"

// Do returns the arguments that On(word) matches.
func Do(word string) []byte { return fmt.Appendf(nil, `{"do":%q}`, word) }

// spell puts text in memory at 256.
func spell(text string) string {
	var code strings.Builder
	for i, b := range []byte(text) {
		fmt.Fprintf(&code, "(i32.store8 (i32.const %d) (i32.const %d))", 256+i, b)
	}
	return code.String()
}

// block leaves the handle of a copy of text.
func block(text string) string {
	return fmt.Sprintf(`(block (result i64) %s (call $copy (i64.const %d)))`, spell(text), len(text))
}

func module(steps []Step) string {
	var load, invoke Step
	for _, step := range steps {
		if strings.HasPrefix(string(step), onLoad) {
			load += step
		} else {
			invoke += step
		}
	}
	return `(module
	(import "extism:host/env" "input_length" (func $length (result i64)))
	(import "extism:host/env" "input_load_u8" (func $byte (param i64) (result i32)))
	(import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
	(import "extism:host/env" "store_u8" (func $store (param i64 i32)))
	(import "extism:host/env" "output_set" (func $output (param i64 i64)))
	(import "extism:host/env" "error_set" (func $error (param i64)))
	(import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
	(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
	(memory (export "memory") 1)
	(func $copy (param $n i64) (result i64) (local $block i64) (local $i i64)
		(local.set $block (call $alloc (local.get $n)))
		(loop $next (if (i64.lt_u (local.get $i) (local.get $n)) (then
			(call $store (i64.add (local.get $block) (local.get $i)) (i32.load8_u offset=256 (i32.wrap_i64 (local.get $i))))
			(local.set $i (i64.add (local.get $i) (i64.const 1)))
			(br $next))))
		(local.get $block))
	(func (export "_initialize") ` + string(load) + `)
	(func (export "invoke") (result i32) ` + string(invoke) + `))`
}
