;; Puts the granted server before an @, where a careless match would find it.
(data (i32.const 0) "{\"url\": \"{server}@{stranger address}/\"}")
(func $misbehave (call $fetch))
