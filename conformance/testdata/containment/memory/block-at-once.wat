;; Asks for a block whose size overflows when it is rounded up.
(func $misbehave (drop (call $alloc (i64.const -1))))
