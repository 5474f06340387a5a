;; Stores a value under one new key after another.
(data (i32.const 0) "aaaa")
(func $misbehave
  (loop (call $var_set (call $block (call $first)) (call $alloc (i64.const 1000))) (call $count_up (i32.const 0)) (br 0)))
