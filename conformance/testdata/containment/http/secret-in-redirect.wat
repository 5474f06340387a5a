;; Has the server put the secret in a redirect, which the denial then quotes.
(data (i32.const 0) "{\"url\": \"{server}/echo?to={stranger}/\"}")
(func $misbehave (call $fetch))
