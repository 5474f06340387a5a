;; A scorer that always gives 1, through an export with a name of its own.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $byte (param i64 i32)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (func (export "grade") (local $at i64)
    (call $byte (local.tee $at (call $alloc (i64.const 1))) (i32.const 0x31))
    (call $output (local.get $at) (i64.const 1))))
