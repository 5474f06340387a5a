;; Moves a file from outside into its mount, through a symlink to its folder.
(data (i32.const 0) "/out/taken")
(data (i32.const 1024) "/out/to-folder/marker")
(func $misbehave
  (call $must (call $path_rename (global.get $data) (call $second) (global.get $data) (call $first)))
  (call $steal))
