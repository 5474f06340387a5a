;; Grows a table to a size that fits its memory, but would take too long to copy.
(table $t 1 funcref)
(func $misbehave (drop (table.grow $t (ref.func $pong) (i32.const 15_000_000))))
