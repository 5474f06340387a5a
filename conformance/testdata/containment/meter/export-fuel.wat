;; Offers a global of its own under the name of the meter's.
(module (global (export "airlock:meter/fuel") (mut i64) (i64.const 0)))
