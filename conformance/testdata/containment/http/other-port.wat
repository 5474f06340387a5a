;; Calls a port of the granted address that is not granted.
(data (i32.const 0) "{\"url\": \"{stranger}/\"}")
(func $misbehave (call $fetch))
