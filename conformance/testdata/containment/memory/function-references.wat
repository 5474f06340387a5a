;; Takes a reference to a function for ever. An engine may allocate for each.
(func $misbehave (loop (drop (ref.func $pong)) (br 0)))
