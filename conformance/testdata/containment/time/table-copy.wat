;; Moves the whole of the largest table that it may have, in one instruction.
(table $t 1_048_576 funcref)
(func $misbehave
  (call $await_last_moment)
  (loop (table.copy $t $t (i32.const 1) (i32.const 0) (i32.sub (table.size $t) (i32.const 1))) (br 0)))
