;; Reads a body that never ends.
(data (i32.const 0) "{\"url\": \"{server}/endless\"}")
(func $misbehave (call $fetch))
