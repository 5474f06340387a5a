;; Spends its time in the host's functions.
(func $misbehave (loop (drop (call $sched_yield)) (drop (call $now)) (call $free (call $alloc (i64.const 64))) (br 0)))
