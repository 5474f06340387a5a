;; Spins in the smallest loop there is.
(func $misbehave (loop (br 0)))
