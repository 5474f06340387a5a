;; Writes for ever.
(data (i32.const 0) "/out/big")
(func $misbehave (local $fd i32)
  (local.set $fd (call $open_to_write))
  (loop (call $write (local.get $fd) (i32.const 60000)) (br 0)))
