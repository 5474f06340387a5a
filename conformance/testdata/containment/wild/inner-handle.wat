;; Logs a handle that points into the middle of a block.
(func $misbehave (call $log (i64.add (call $alloc (i64.const 64)) (i64.const 8))))
