;; Imports a function of the host's with too few parameters.
(module (import "wasi_snapshot_preview1" "fd_write" (func)))
