;; Reads at an Extism address whose end wraps round.
(func $misbehave (drop (call $load_u64 (i64.const -4))))
