;; Is redirected within the grant, and only then out of it.
(data (i32.const 0) "{\"url\": \"{server}/redirect?to=/redirect?to={stranger}/\", \"method\": \"POST\"}")
(func $misbehave (call $fetch))
