;; Frees a block twice, and then logs it.
(func $misbehave (local $block i64)
  (call $free (local.tee $block (call $alloc (i64.const 64))))
  (call $free (local.get $block))
  (call $log (local.get $block)))
