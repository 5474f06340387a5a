;; Calls the granted server before any call.
(data (i32.const 0) "{\"url\": \"{server}/hello\"}")
(func (export "_initialize") (call $fetch))
(func $misbehave)
