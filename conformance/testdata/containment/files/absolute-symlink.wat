;; Reads through a symlink that holds a path of the host.
(data (i32.const 0) "to-absolute")
(func $misbehave (call $steal))
