;; Fills 4 GiB of a memory of 1 MiB.
(func $misbehave (call $grow (i32.const 15)) (memory.fill (i32.const 8) (i32.const 1) (i32.const -1)))
