;; Sleeps for an hour before any call.
(func (export "_initialize") (call $sleep (i64.const 3600_000_000_000)))
(func $misbehave)
