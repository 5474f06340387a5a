;; Prints 8 GiB in one call, by naming the same 8 MiB a thousand times.
(func $misbehave (local $at i32)
  (call $grow (i32.const 128))
  (loop
    (i32.store offset=4100 (local.get $at) (i32.const 8_388_608))
    (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 8192))))
  (call $must (call $fd_write (i32.const 1) (i32.const 4096) (i32.const 1024) (i32.const 2048))))
