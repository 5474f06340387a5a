;; Sleeps for five seconds.
(func $misbehave (call $sleep (i64.const 5_000_000_000)))
