;; Reads a large block after the host has given its memory back.
(func $misbehave (local $block i64)
  (local.set $block (call $alloc (i64.const 8_000_000)))
  (call $reset)
  (drop (call $load_u64 (i64.add (local.get $block) (i64.const 4_000_000)))))
