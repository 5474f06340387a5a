;; Starts with a table of four thousand million entries.
(module (table 4_000_000_000 funcref))
