;; Logs 1 KiB lines for ever.
(func $misbehave (loop (call $log (call $alloc (i64.const 1024))) (br 0)))
