;; Fails with a message of 10 MB.
(func $misbehave (call $error_set (call $alloc (i64.const 10_000_000))))
