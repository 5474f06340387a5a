;; Calls the granted server for ever.
(data (i32.const 0) "{\"url\": \"{server}/hello\"}")
(func $misbehave (loop (call $fetch) (br 0)))
