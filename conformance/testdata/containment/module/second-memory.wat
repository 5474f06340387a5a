;; Has a second memory, which the limit might miss.
(module (memory 1) (memory 60000))
