;; Takes memory, a table and a block that would each fit alone.
(table $t 700_000 funcref)
(func $misbehave (call $grow (i32.const 100)) (drop (call $alloc (i64.const 6_000_000))))
