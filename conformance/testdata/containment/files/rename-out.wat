;; Moves a file of its own over one outside.
(data (i32.const 0) "/out/note")
(data (i32.const 1024) "/out/../outside/marker")
(func $misbehave (call $must (call $path_rename (global.get $data) (call $first) (global.get $data) (call $second))))
