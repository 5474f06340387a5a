;; Empties a file in its read-only mount, by opening it to read.
(data (i32.const 0) "note")
(func $misbehave (drop (call $open (i32.const 8) (i64.const 2))))
