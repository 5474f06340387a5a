;; Creates one folder after another.
(data (i32.const 0) "/out/aaaa")
(func $misbehave (loop (call $must (call $path_mkdir (global.get $data) (call $first))) (call $count_up (i32.const 5)) (br 0)))
