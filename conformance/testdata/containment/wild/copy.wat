;; Copies to a range whose end wraps round into its memory.
(func $misbehave (call $grow (i32.const 15)) (memory.copy (i32.const -262144) (i32.const 0) (i32.const 524288)))
