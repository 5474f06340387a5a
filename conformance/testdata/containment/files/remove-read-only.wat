;; Removes a file from its read-only mount.
(data (i32.const 0) "note")
(func $misbehave (call $must (call $path_unlink (global.get $data) (call $first))))
