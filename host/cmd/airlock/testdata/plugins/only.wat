;; Has one export, which traps.
(module (func (export "crash") (unreachable)))
