;; Has code that parses, but takes from an empty stack.
(module (func (export "invoke") (drop (i32.add))))
