;; Runs out of time with 100,000 frames to unwind.
(func $dive (param $n i32)
  (if (local.get $n) (then (call $dive (i32.sub (local.get $n) (i32.const 1)))) (else (call $spin))))
(func $misbehave (call $dive (i32.const 100_000)))
