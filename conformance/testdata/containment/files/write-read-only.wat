;; Writes to a file in its read-only mount.
(data (i32.const 0) "note")
(func $misbehave (call $spoil))
