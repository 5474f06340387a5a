;; Puts the function that the meter is about to add in its table.
(module (table 1 funcref) (elem (i32.const 0) 1) (func (export "invoke") (call_indirect (i32.const 0))))
