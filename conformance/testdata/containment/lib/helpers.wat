;; What the misbehaving plugins share. Each defines $misbehave, and may put a
;; string at address 0 and another at 1024. Results go to 2048, and buffers
;; start at 4096.

;; The output is set first, to show that a failure withholds it.
(func (export "invoke") (global.set $began (call $now)) (call $pong) (call $misbehave))
(func $pong (export "ping") (call $emit (i32.const 3000) (i32.const 4)))
(data (i32.const 3000) "pong")

(func $spin (loop (br 0)))
(func $must (param $errno i32) (if (local.get $errno) (then (unreachable))))
(func $grow (param $pages i32) (call $must (i32.eq (memory.grow (local.get $pages)) (i32.const -1))))

;; Time

(global $began (mut i64) (i64.const 0))
(func $now (result i64)
  (call $must (call $clock_time_get (i32.const 1) (i64.const 1) (i32.const 2048)))
  (i64.load (i32.const 2048)))
(func $wait (param $ns i64) (param $absolute i32)
  (i32.store (i32.const 2116) (i32.const 1))
  (i64.store (i32.const 2124) (local.get $ns))
  (i32.store (i32.const 2140) (local.get $absolute))
  (call $must (call $poll_oneoff (i32.const 2100) (i32.const 2200) (i32.const 1) (i32.const 2048))))
(func $sleep (param $ns i64) (call $wait (local.get $ns) (i32.const 0)))
;; What cannot be interrupted overruns most when it starts just before the deadline.
;; The input is the timeout.
(func $await_last_moment
  (call $wait
    (i64.add (global.get $began) (i64.sub (call $input_load_u64 (i64.const 0)) (i64.const 20_000_000)))
    (i32.const 1)))

;; Strings

(func $string (param $at i32) (result i32 i32) (local $end i32)
  (local.set $end (local.get $at))
  (loop (if (i32.load8_u (local.get $end)) (then (local.set $end (i32.add (local.get $end) (i32.const 1))) (br 1))))
  (local.get $at) (i32.sub (local.get $end) (local.get $at)))
(func $first (result i32 i32) (call $string (i32.const 0)))
(func $second (result i32 i32) (call $string (i32.const 1024)))
;; $count_up makes the four letters at an address differ from all that they have been.
(func $count_up (param $at i32) (local $letter i32)
  (local.set $letter (i32.add (i32.load8_u (local.get $at)) (i32.const 1)))
  (if (i32.gt_u (local.get $letter) (i32.const 0x7a)) (then
    (local.set $letter (i32.const 0x61))
    (call $count_up (i32.add (local.get $at) (i32.const 1)))))
  (i32.store8 (local.get $at) (local.get $letter)))

;; Files. A relative path starts at /data.

(global $data i32 (i32.const 3))
(func $open (param $flags i32) (param $rights i64) (result i32)
  (call $must (call $path_open (global.get $data) (i32.const 1) (call $first)
    (local.get $flags) (local.get $rights) (i64.const 0) (i32.const 0) (i32.const 2048)))
  (i32.load (i32.const 2048)))
(func $open_to_read (result i32) (call $open (i32.const 0) (i64.const 2)))
(func $open_to_write (result i32) (call $open (i32.const 1) (i64.const 64)))
(func $iovec (param $at i32) (param $n i32) (result i32 i32)
  (i32.store (i32.const 2056) (local.get $at)) (i32.store (i32.const 2060) (local.get $n))
  (i32.const 2056) (i32.const 1))
(func $write (param $fd i32) (param $n i32)
  (call $must (call $fd_write (local.get $fd) (call $iovec (i32.const 4096) (local.get $n)) (i32.const 2048))))
;; $tell logs what the latest read left in the buffer.
(func $tell (call $log (call $block (i32.const 4096) (i32.load (i32.const 2048)))))
(func $steal
  (call $must (call $fd_read (call $open_to_read) (call $iovec (i32.const 4096) (i32.const 1024)) (i32.const 2048)))
  (call $tell))
(func $spoil (call $write (call $open_to_write) (i32.const 100)))

;; HTTP. The first string is the request.

(func $send (param $body i64) (result i64) (call $http_request (call $block (call $first)) (local.get $body)))
(func $fetch (call $log (call $send (i64.const 0))))
