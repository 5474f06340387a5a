;; Calls past the end of its table.
(table 1 funcref)
(func $misbehave (call_indirect (i32.const -1)))
