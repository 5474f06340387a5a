;; Fails as a tool and as a scorer, with its input as the message.
(module
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "error_set" (func $error (param i64)))
  (func (export "invoke") (export "score") (result i32)
    (call $error (call $input))
    (i32.const 1)))
