;; Calls itself for ever in the start function.
(start $misbehave)
(func $misbehave (call $misbehave))
