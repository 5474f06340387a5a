;; Takes one-byte blocks, each of which costs the host more than a byte.
(func $misbehave (loop (drop (call $alloc (i64.const 1))) (br 0)))
