;; Starts with a table that fits its memory, but would take too long to copy.
(module (table 30_000_000 funcref))
