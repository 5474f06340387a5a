;; Posts 16 MB to a server that never reads them.
(data (i32.const 0) "{\"url\": \"{server}/silent\", \"method\": \"POST\"}")
(func $misbehave (local $body i64)
  (local.set $body (call $alloc (i64.const 16_000_000)))
  (call $await_last_moment)
  (drop (call $send (local.get $body))))
