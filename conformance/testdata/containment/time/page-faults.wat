;; Touches a new page with each store, so that little fuel buys much time.
(func $misbehave (local $at i32)
  (call $grow (i32.const 4000))
  (call $await_last_moment)
  (loop
    ;; Each store straddles two pages.
    (i32.store offset=4094 (local.get $at) (i32.const -1))
    (i32.store offset=12286 (local.get $at) (i32.const -1))
    (i32.store offset=20478 (local.get $at) (i32.const -1))
    (i32.store offset=28670 (local.get $at) (i32.const -1))
    (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32768))) (i32.const 262_144_000))))
  (call $spin))
