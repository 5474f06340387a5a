;; Takes 750 MiB as table entries, which are not linear memory.
(table $t 1 funcref)
(func $misbehave (drop (table.grow $t (ref.func $pong) (i32.const 98_304_000))))
