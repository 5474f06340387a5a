;; Reads a granted file before any call, to keep it in the snapshot.
(data (i32.const 0) "note")
(func (export "_initialize") (call $steal))
(func $misbehave)
