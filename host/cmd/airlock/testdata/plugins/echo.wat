;; Gives its input back.
(module
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "input_length" (func $length (result i64)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (func (export "invoke") (result i32)
    (call $output (call $input) (call $length))
    (i32.const 0)))
