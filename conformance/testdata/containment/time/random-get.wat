;; Asks the host for 250 MiB of random bytes at once.
(func $misbehave
  (call $grow (i32.const 4000))
  (call $await_last_moment)
  (loop (call $must (call $random_get (i32.const 0) (i32.const 262_144_000))) (br 0)))
