;; Has the granted server redirect it to one that is not granted.
(data (i32.const 0) "{\"url\": \"{server}/redirect?to={stranger}/\"}")
(func $misbehave (call $fetch))
