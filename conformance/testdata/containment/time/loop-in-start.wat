;; Spins in the start function, which an engine runs as it instantiates.
(start $spin)
(func $misbehave)
