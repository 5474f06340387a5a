;; Takes a block of 200 MB and then small ones, so that the host may have to move it.
(func $misbehave
  (call $await_last_moment)
  (drop (call $alloc (i64.const 200_000_000)))
  (drop (call $alloc (i64.const 1_000_000)))
  (call $spin))
