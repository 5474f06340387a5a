;; Spins on a br_table alone.
(func $misbehave (loop $again (br_table $again $again (i32.const 7))))
