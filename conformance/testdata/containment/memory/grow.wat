;; Grows and fills its memory until that fails.
(func $misbehave
  (loop
    (call $grow (i32.const 1))
    (memory.fill (i32.shl (i32.sub (memory.size) (i32.const 1)) (i32.const 16)) (i32.const 1) (i32.const 65536))
    (br 0)))
