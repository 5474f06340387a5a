;; Asks for a number of pages that is negative if it is read as signed.
(func $misbehave (call $grow (i32.const -1)))
