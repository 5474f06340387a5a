;; Opens a FIFO with no writer, which would block for ever.
(data (i32.const 0) "fifo")
(func $misbehave (call $steal))
