;; Creates one empty file after another.
(data (i32.const 0) "/out/aaaa")
(func $misbehave (loop (call $must (call $fd_close (call $open_to_write))) (call $count_up (i32.const 5)) (br 0)))
