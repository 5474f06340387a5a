;; Waits for a server that never answers.
(data (i32.const 0) "{\"url\": \"{server}/silent\"}")
(func $misbehave (call $fetch))
