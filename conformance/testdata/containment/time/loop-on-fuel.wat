;; Spins under a limit on fuel.
(func $misbehave (call $spin))
