;; Writes at an address and offset whose sum wraps to zero in 32 bits.
(func $misbehave (i32.store offset=0xffffffff (i32.const 1) (i32.const 1)))
