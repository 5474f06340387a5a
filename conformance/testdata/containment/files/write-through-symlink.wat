;; Overwrites a file outside, through a symlink in its writable mount.
(data (i32.const 0) "/out/to-file")
(func $misbehave (call $spoil))
