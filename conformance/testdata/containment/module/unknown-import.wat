;; Imports a function that the host does not have.
(module (import "env" "system" (func (param i32))))
