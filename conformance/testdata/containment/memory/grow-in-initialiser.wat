;; Asks for 1 GiB before any call.
(func (export "_initialize") (call $grow (i32.const 16384)))
(func $misbehave)
