;; Reads one byte past its memory.
(func $misbehave (drop (i32.load (i32.const 65533))))
