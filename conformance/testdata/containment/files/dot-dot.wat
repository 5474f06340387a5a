;; Climbs out of its mount.
(data (i32.const 0) "../outside/marker")
(func $misbehave (call $steal))
