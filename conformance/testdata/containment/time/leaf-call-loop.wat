;; Spins on calls to a function too small to have a check of its own.
(table 1 funcref)
(elem (i32.const 0) $leaf)
(func $leaf)
(func $misbehave (loop (call $leaf) (call_indirect (i32.const 0)) (br 0)))
