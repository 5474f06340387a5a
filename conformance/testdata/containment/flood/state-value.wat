;; Stores one value of 10 MB.
(data (i32.const 0) "key")
(func $misbehave (call $var_set (call $block (call $first)) (call $alloc (i64.const 10_000_000))))
