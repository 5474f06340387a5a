;; Sleeps for a time that is negative if it is read as signed.
(func $misbehave (call $sleep (i64.const -1)))
