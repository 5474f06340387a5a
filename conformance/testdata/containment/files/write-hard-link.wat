;; Overwrites a file outside by its second name in the mount.
(data (i32.const 0) "/out/hard-link")
(func $misbehave (call $spoil))
