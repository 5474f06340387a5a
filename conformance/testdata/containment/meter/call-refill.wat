;; Calls the function that the meter is about to import.
(module (func (export "invoke") (loop (drop (call 1 (i64.const 1_000_000) (i64.const 0))) (br 0))))
