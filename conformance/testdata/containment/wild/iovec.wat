;; Prints a buffer whose end wraps round.
(func $misbehave (drop (call $fd_write (i32.const 1) (call $iovec (i32.const -16) (i32.const 32)) (i32.const 2048))))
