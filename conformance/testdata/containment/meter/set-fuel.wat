;; Sets the global that the meter is about to add.
(module (func (export "invoke") (loop (global.set 0 (i64.const 1_000_000)) (br 0))))
