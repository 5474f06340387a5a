;; Exits, which must end only the call.
(func $misbehave (call $proc_exit (i32.const 3)))
