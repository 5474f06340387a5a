;; Writes far past the blocks that it has.
(func $misbehave (call $store_u64 (i64.const 1_000_000) (i64.const 1)))
