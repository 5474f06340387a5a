;; Learns a path of the host from the text of a symlink.
(data (i32.const 0) "to-absolute")
(func $misbehave
  (call $must (call $path_readlink (global.get $data) (call $first) (i32.const 4096) (i32.const 1024) (i32.const 2048)))
  (call $tell))
