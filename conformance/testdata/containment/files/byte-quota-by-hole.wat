;; Makes a file of 1 TiB without writing to it.
(data (i32.const 0) "/out/big")
(func $misbehave (call $must (call $fd_set_size (call $open_to_write) (i64.const 0x100_0000_0000))))
