;; Spins before any call.
(func (export "_initialize") (call $spin))
(func $misbehave)
