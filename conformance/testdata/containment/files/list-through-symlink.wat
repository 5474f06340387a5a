;; Lists a folder outside, through a symlink.
(data (i32.const 0) "to-folder")
(func $misbehave
  (call $must (call $fd_readdir (call $open_to_read) (i32.const 4096) (i32.const 1024) (i64.const 0) (i32.const 2048)))
  (call $tell))
