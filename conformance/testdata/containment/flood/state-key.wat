;; Reads a key of 200 MB, which no quota on what is stored would stop.
(func $misbehave (drop (call $var_get (call $alloc (i64.const 200_000_000)))))
