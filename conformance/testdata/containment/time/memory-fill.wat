;; Fills 250 MiB of untouched memory in one instruction.
(func $misbehave
  (call $grow (i32.const 4000))
  (call $await_last_moment)
  (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 262_144_000)) (br 0)))
