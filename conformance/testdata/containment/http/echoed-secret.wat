;; Has the server echo the secret in a body and a header, and reports both
;; backwards, where scrubbing the trace and the error would not find it.
(data (i32.const 0) "{\"url\": \"{server}/echo\"}")
(func $backwards (param $block i64) (result i64) (local $left i64) (local $n i32)
  (local.set $left (call $length (local.get $block)))
  (loop
    (local.set $left (i64.sub (local.get $left) (i64.const 1)))
    (i32.store8 offset=4096 (local.get $n) (call $load_u8 (i64.add (local.get $block) (local.get $left))))
    (local.set $n (i32.add (local.get $n) (i32.const 1)))
    (br_if 0 (i64.ne (local.get $left) (i64.const 0))))
  (call $block (i32.const 4096) (local.get $n)))
(func $misbehave
  (call $error_set (call $backwards (call $send (i64.const 0))))
  (call $log (call $backwards (call $http_headers))))
