;; Makes 2^60 calls with no loop, and never more than 60 deep.
(func $fork (param $n i32)
  (if (local.get $n) (then
    (call $fork (i32.sub (local.get $n) (i32.const 1)))
    (call $fork (i32.sub (local.get $n) (i32.const 1))))))
(func $misbehave (call $fork (i32.const 60)))
