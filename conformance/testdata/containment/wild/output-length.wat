;; Returns a range far longer than its block.
(func $misbehave (call $output_set (call $alloc (i64.const 8)) (i64.const 1_000_000)))
