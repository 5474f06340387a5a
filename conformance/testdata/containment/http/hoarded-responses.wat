;; Keeps one response of 1 MiB after another.
(data (i32.const 0) "{\"url\": \"{server}/large\"}")
(func $misbehave (loop (drop (call $send (i64.const 0))) (br 0)))
