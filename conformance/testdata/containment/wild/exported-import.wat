;; Exports a function of the host's as its own, so that no guest code runs.
(module
  (import "extism:host/env" "http_status_code" (func $status (result i32)))
  (import "extism:host/env" "input_offset" (func $offset (result i64)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (import "extism:host/env" "store_u64" (func $store (param i64 i64)))
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (export "invoke" (func $offset))
  (func (export "ping") (result i32) (local $block i64)
    (call $store (local.tee $block (call $alloc (i64.const 8))) (i64.const 0x676e6f70))
    (call $output_set (local.get $block) (i64.const 4))
    (call $status)))
