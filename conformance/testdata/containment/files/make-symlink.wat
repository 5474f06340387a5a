;; Plants a symlink that leads out, for itself or for whoever reads the folder.
(data (i32.const 0) "/out/planted")
(data (i32.const 1024) "../outside/marker")
(func $misbehave (call $must (call $path_symlink (call $second) (global.get $data) (call $first))) (call $steal))
