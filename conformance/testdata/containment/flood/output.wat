;; Returns one byte more than it may.
(func $misbehave (call $output_set (call $alloc (i64.const 4_194_305)) (i64.const 4_194_305)))
