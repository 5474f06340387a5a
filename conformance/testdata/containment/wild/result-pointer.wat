;; Has the host write a result across the end of its memory.
(func $misbehave (drop (call $clock_time_get (i32.const 0) (i64.const 1) (i32.const 65532))))
