;; Starts with 4 GiB.
(module (memory 65536))
