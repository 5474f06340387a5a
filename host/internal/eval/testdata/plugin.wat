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
  (import "airlock:host/v1" "step" (func $step (param i64 i64)))
  (import "airlock:host/v1" "complete" (func $complete (param i64 i64) (result i64)))
  (import "extism:host/env" "length" (func $size (param i64) (result i64)))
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

  ;; Scores with the value that it is to judge. It knows that by its place in
  ;; {"input":0,"output":VALUE,"config":{},"trace":[]}.
  (func (export "parrot") (result i32)
    (call $output (i64.add (call $input) (i64.const 20)) (i64.sub (call $length) (i64.const 44)))
    (i32.const 0))

  ;; Sends its input to its model, and answers with the reply.
  (func (export "ask") (result i32) (local $reply i64)
    (local.set $reply (call $complete (i64.const 0) (call $input)))
    (call $output (local.get $reply) (call $size (local.get $reply)))
    (i32.const 0))

  ;; Takes two steps named "s": an empty one, and its input. It answers with nothing.
  (func (export "stepper") (result i32)
    (call $step (call $s) (i64.const 0))
    (call $step (call $s) (call $input))
    (i32.const 0))

  (func $s (result i64) (local $block i64)
    (call $store (local.tee $block (call $alloc (i64.const 1))) (i32.const 0x73))
    (local.get $block))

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
