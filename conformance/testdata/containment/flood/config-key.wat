;; Looks up a key of 200 MB, which the host would have to copy or hash.
(func $misbehave (drop (call $config_get (call $alloc (i64.const 200_000_000)))))
