;; Creates a file outside, through a symlink that leads to nothing yet.
(data (i32.const 0) "/out/to-nothing")
(func $misbehave (call $spoil))
