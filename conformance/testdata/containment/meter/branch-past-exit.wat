;; Branches to the label that the meter's own block is about to make valid.
(module (func $f (export "invoke") (call $f) (br 1)))
