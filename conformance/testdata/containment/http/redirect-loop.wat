;; Is redirected to the same place for ever.
(data (i32.const 0) "{\"url\": \"{server}/loop\"}")
(func $misbehave (call $fetch))
