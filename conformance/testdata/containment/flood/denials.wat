;; Ignores each denial, and asks for another path.
(data (i32.const 0) "/aaaa")
(func $misbehave
  (loop (drop (call $path_mkdir (global.get $data) (call $first))) (call $count_up (i32.const 1)) (br 0)))
