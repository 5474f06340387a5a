;; Grows two tables a little at a time.
(table $a 0 funcref)
(table $b 0 externref)
(func $misbehave
  (loop
    (drop (table.grow $a (ref.func $pong) (i32.const 100)))
    (drop (table.grow $b (ref.null extern) (i32.const 100)))
    (br 0)))
