;; Moves its input to a range whose end wraps round.
(func $misbehave (call $input_set (i64.const 8) (i64.const -1)) (drop (call $input (i64.const 1_000_000))))
