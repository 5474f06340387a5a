;; Reports empty steps for ever.
(func $misbehave (loop (call $step (i64.const 0) (i64.const 0)) (br 0)))
