;; Fills the largest table that it may have, in one instruction.
(table $t 1_048_576 funcref)
(func $misbehave
  (call $await_last_moment)
  (loop (table.fill $t (i32.const 0) (ref.func $pong) (table.size $t)) (br 0)))
