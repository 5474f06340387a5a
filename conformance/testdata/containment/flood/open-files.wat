;; Opens a file again and again, and closes none.
(data (i32.const 0) "note")
(func $misbehave (loop (drop (call $open_to_read)) (br 0)))
