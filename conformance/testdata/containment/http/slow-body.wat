;; Reads a body that comes a byte at a time, and catches the failure to try again.
(data (i32.const 0) "{\"url\": \"{server}/slow\", \"catch\": true}")
(func $misbehave (loop (call $fetch) (br 0)))
