;; Leaves the host 250 MiB of written pages to release after the deadline.
(func $misbehave
  (call $grow (i32.const 4000))
  (memory.fill (i32.const 0) (i32.const 1) (i32.const 262_144_000))
  (call $spin))
