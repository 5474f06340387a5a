;; Asks for 4 GiB of random bytes in a memory of one page.
(func $misbehave (drop (call $random_get (i32.const 0) (i32.const -1))))
