;; Imports the meter's function by name.
(module (import "airlock:meter" "refill" (func (param i64 i64) (result i64))))
