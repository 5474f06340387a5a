;; Calls itself for ever.
(func $misbehave (call $misbehave))
