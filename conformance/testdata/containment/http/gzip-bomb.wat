;; Reads 1 MiB of gzip that holds 1 GiB.
(data (i32.const 0) "{\"url\": \"{server}/bomb\"}")
(func $misbehave (call $fetch))
