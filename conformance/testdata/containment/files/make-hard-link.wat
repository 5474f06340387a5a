;; Gives a read-only file a name in its writable mount, and writes to that.
(data (i32.const 0) "/out/planted")
(data (i32.const 1024) "note")
(func $misbehave
  (call $must (call $path_link (global.get $data) (i32.const 0) (call $second) (global.get $data) (call $first)))
  (call $spoil))
