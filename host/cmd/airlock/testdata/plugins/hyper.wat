;; A hyper-mcp v1 plugin. Its listing is the config value "t". A tool, whose name
;; must have four letters, answers with its arguments as the MCP result.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "length" (func $length (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $byte (param i64 i32)))
  (import "extism:host/env" "config_get" (func $config (param i64) (result i64)))
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "input_length" (func $size (result i64)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (func (export "describe") (local $at i64)
    (local.set $at (call $alloc (i64.const 1)))
    (call $byte (local.get $at) (i32.const 0x74))
    (local.set $at (call $config (local.get $at)))
    (call $output (local.get $at) (call $length (local.get $at))))
  ;; {"params":{"name":"echo","arguments": is 37 bytes, and }} is 2.
  (func (export "call")
    (call $output (i64.add (call $input) (i64.const 37)) (i64.sub (call $size) (i64.const 39)))))
