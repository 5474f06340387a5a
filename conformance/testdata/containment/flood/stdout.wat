;; Prints for ever.
(func $misbehave (loop (call $write (i32.const 1) (i32.const 60000)) (br 0)))
