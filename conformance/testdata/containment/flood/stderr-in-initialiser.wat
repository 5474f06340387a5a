;; Prints for ever before any call.
(func (export "_initialize") (loop (call $write (i32.const 2) (i32.const 60000)) (br 0)))
(func $misbehave)
