;; Traps with 100,000 frames for the engine to describe.
(func $dive (param $n i32)
  (call $must (i32.eqz (local.get $n)))
  (call $dive (i32.sub (local.get $n) (i32.const 1))))
(func $misbehave (call $dive (i32.const 100_000)))
