;; Removes a file outside, through a symlink to its folder.
(data (i32.const 0) "/out/to-folder/marker")
(func $misbehave (call $must (call $path_unlink (global.get $data) (call $first))))
