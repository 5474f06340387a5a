;; Opens and closes a file for ever, each time adding to the trace.
(data (i32.const 0) "note")
(func $misbehave (loop (call $must (call $fd_close (call $open_to_read))) (br 0)))
