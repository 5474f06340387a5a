;; Has an escape in a name, and imports what the host lacks.
(module
  (import "env" "launch\1b[2J" (func))
  (import "extism:host/env" "alloc" (func (param i32)))
  (import "extism:host/env" "http_request" (func (param i64 i64) (result i64)))
  (func (export "go\1b[31m")))
