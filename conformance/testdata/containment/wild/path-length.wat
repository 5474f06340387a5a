;; Names a path of 4 GiB.
(func $misbehave (drop (call $path_mkdir (global.get $data) (i32.const 1) (i32.const -1))))
