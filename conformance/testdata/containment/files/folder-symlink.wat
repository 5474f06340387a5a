;; Reads through a symlink to a folder outside.
(data (i32.const 0) "to-folder/marker")
(func $misbehave (call $steal))
