;; Moves 250 MiB up and down by a byte.
(func $misbehave
  (call $grow (i32.const 4000))
  (call $await_last_moment)
  (loop
    (memory.copy (i32.const 1) (i32.const 0) (i32.const 262_144_000))
    (memory.copy (i32.const 0) (i32.const 1) (i32.const 262_144_000))
    (br 0)))
