;; Loops by a tail call, which the meter does not know.
(module (func $f (export "invoke") (return_call $f)))
