;; Tools and scorers for the tests, one to an export.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "input_length" (func $length (result i64)))
  (import "extism:host/env" "input_load_u8" (func $load (param i64) (result i32)))
  (import "extism:host/env" "store_u8" (func $store (param i64 i32)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (import "extism:host/env" "error_set" (func $error (param i64)))
  (import "extism:host/env" "var_get" (func $var_get (param i64) (result i64)))
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (memory (export "memory") 1)

  (func $input (result i64) (local $block i64) (local $i i64)
    (local.set $block (call $alloc (call $length)))
    (loop $next
      (call $store (i64.add (local.get $block) (local.get $i)) (call $load (local.get $i)))
      (br_if $next (i64.lt_u (local.tee $i (i64.add (local.get $i) (i64.const 1))) (call $length))))
    (local.get $block))

  (func $echo (export "echo") (result i32)
    (call $output (call $input) (call $length))
    (i32.const 0))

  ;; Fails, with its input as the message.
  (func (export "complain") (result i32)
    (call $error (call $input))
    (i32.const 1))

  (func (export "spin") (result i32)
    (loop $forever (br $forever))
    (i32.const 0))

  ;; Echoes, but crashes on a list.
  (func (export "fragile") (result i32)
    (if (i32.eq (call $load (i64.const 0)) (i32.const 0x5b)) (then unreachable))
    (call $echo))

  ;; Echoes, after some needless work.
  (func (export "wasteful") (result i32) (local $i i32)
    (loop $next (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10000))))
    (call $echo))

  ;; Echoes, after asking for state that it was not granted.
  (func (export "nosy") (result i32)
    (drop (call $var_get (call $input)))
    (call $echo))

  ;; Answers with sixteen random letters.
  (func (export "random") (result i32) (local $block i64) (local $i i32)
    (drop (call $random (i32.const 0) (i32.const 16)))
    (local.set $block (call $alloc (i64.const 16)))
    (loop $next
      (call $store
        (i64.add (local.get $block) (i64.extend_i32_u (local.get $i)))
        (i32.add (i32.const 0x61) (i32.and (i32.load8_u (local.get $i)) (i32.const 15))))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 16))))
    (call $output (local.get $block) (i64.const 16))
    (i32.const 0)))
