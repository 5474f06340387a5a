;; Names a file by its path on the host.
(data (i32.const 0) "{outside}/marker")
(func $misbehave (call $steal))
