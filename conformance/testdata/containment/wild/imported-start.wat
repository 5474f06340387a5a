;; Has a function of the host's as its start function.
(start $reset)
(func $misbehave (unreachable))
