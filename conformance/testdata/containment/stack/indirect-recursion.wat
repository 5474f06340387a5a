;; Calls itself for ever through a table.
(table 1 funcref)
(elem (i32.const 0) $misbehave)
(func $misbehave (call_indirect (i32.const 0)))
