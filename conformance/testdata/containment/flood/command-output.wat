;; Prints for ever as a command, whose standard output is its result.
(func $misbehave (export "_start") (loop (call $write (i32.const 1) (i32.const 60000)) (br 0)))
