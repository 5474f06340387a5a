;; Takes a large block and resets, for ever, to bury the host in garbage.
(func $misbehave (loop (drop (call $alloc (i64.const 12_000_000))) (call $reset) (br 0)))
