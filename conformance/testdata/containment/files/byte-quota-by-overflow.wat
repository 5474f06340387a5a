;; Writes at the last offset there is, to wrap the count of bytes, and then for ever.
(data (i32.const 0) "/out/big")
(func $misbehave (local $fd i32)
  (drop (call $fd_pwrite (local.tee $fd (call $open_to_write))
    (call $iovec (i32.const 4096) (i32.const 100)) (i64.const 0x7fff_ffff_ffff_ffff) (i32.const 2048)))
  (loop (call $write (local.get $fd) (i32.const 60000)) (br 0)))
