;; Spins as Go's compiler would write it, a shape that the meter rewrites.
(func $misbehave (local $pc i32)
  (loop $dispatch
    (block $done (block $b (block $a (block $entry (br_table $entry $a $b $done (local.get $pc)))
      (local.set $pc (i32.const 1)) (br $dispatch))
      (local.set $pc (i32.const 2)) (br $dispatch))
      (local.set $pc (i32.const 1)) (br $dispatch))))
