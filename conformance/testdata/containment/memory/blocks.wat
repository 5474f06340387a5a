;; Takes blocks of 1 MiB until 256 MiB are gone.
(func $misbehave (loop (drop (call $alloc (i64.const 1_048_576))) (br 0)))
