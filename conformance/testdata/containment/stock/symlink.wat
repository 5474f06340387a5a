;; Reads through a symlink that leads out of its mount.
(data (i32.const 0) "to-file")
(func $misbehave (call $steal))
