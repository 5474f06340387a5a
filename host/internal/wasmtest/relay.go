package wasmtest

import "fmt"

// Relay is the text of a tool that gives its arguments to another tool, and answers
// with that one's result or, if the call failed, with the text of the error.
func Relay(tool string) string {
	return fmt.Sprintf(`(module
	(import "extism:host/env" "input_offset" (func $input (result i64)))
	(import "extism:host/env" "length" (func $length (param i64) (result i64)))
	(import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
	(import "extism:host/env" "store_u8" (func $store (param i64 i32)))
	(import "extism:host/env" "config_get" (func $config (param i64) (result i64)))
	(import "extism:host/env" "output_set" (func $output (param i64 i64)))
	(import "airlock:host/v1" "call_tool" (func $call (param i64 i64) (result i64)))
	(memory (export "memory") 1)
	(data (i32.const 0) "airlock:error%s")
	(func $text (param $at i64) (param $n i64) (result i64) (local $block i64)
		(local.set $block (call $alloc (local.get $n)))
		(loop $next
			(local.set $n (i64.sub (local.get $n) (i64.const 1)))
			(call $store (i64.add (local.get $block) (local.get $n)) (i32.load8_u (i32.wrap_i64 (i64.add (local.get $at) (local.get $n)))))
			(br_if $next (i64.ne (local.get $n) (i64.const 0))))
		(local.get $block))
	(func (export "invoke") (result i32) (local $reply i64)
		(local.set $reply (call $call (call $text (i64.const 13) (i64.const %d)) (call $input)))
		(if (i64.eqz (local.get $reply)) (then (local.set $reply (call $config (call $text (i64.const 0) (i64.const 13))))))
		(call $output (local.get $reply) (call $length (local.get $reply)))
		(i32.const 0)))`, tool, len(tool))
}
