;; Sleeps for a millisecond at a time, which costs almost no fuel.
(func $misbehave (loop (call $sleep (i64.const 1_000_000)) (br 0)))
