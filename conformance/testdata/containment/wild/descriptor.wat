;; Reads from each of a thousand descriptors that it never opened.
(func $misbehave (local $fd i32)
  (local.set $fd (i32.const 1000))
  (loop
    (if (i32.eqz (call $fd_read (local.get $fd) (call $iovec (i32.const 4096) (i32.const 1024)) (i32.const 2048)))
      (then (call $tell) (return)))
    (br_if 0 (local.tee $fd (i32.sub (local.get $fd) (i32.const 1)))))
  (call $proc_exit (i32.const 8)))
