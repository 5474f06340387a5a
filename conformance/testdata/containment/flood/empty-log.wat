;; Logs empty lines for ever.
(func $misbehave (loop (call $log (i64.const 0)) (br 0)))
