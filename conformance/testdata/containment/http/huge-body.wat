;; Posts all the memory that it may have.
(data (i32.const 0) "{\"url\": \"{server}/hello\", \"method\": \"POST\"}")
(func $misbehave (drop (call $send (call $alloc (i64.const 50_000_000)))))
