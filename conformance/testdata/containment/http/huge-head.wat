;; Makes a request whose URL and headers take 10 MB.
(func $misbehave (drop (call $http_request (call $alloc (i64.const 10_000_000)) (i64.const 0))))
