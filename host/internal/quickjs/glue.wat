;; The glue between QuickJS and the host. It can call what bridge.go imports,
;; what QuickJS exports, and itself. A JavaScript value is an i64.

(global $context i32)
(global $handler i64) ;; the prelude's function that serves a call

;; What QuickJS imports. Its hooks are never installed, and time is in UTC.
(func $quickjs.host_get_timezone_offset (param $high i32) (param $low i32) (result i32) (i32.const 0))

;; QuickJS reads the date as it starts, to seed Math.random, which would make the
;; host distrust the snapshot. The prelude seeds it in each call instead.
(func $quickjs.clock_time_get (param $id i32) (param $precision i64) (param $to i32) (result i32)
  (if (i32.eqz (global.get $context))
    (then (i64.store (local.get $to) (i64.const 0)) (return (i32.const 0))))
  (call $clock_time_get (local.get $id) (local.get $precision) (local.get $to)))

;; Only the C library's stack canary asks, and it does without.
(func $quickjs.random_get (param $to i32) (param $size i32) (result i32) (i32.const 52))

(func $plugin._initialize (local $sys i64) (local $prelude i64)
  (call $_initialize)
  (if (call $qjs_init) (then (unreachable)))
  (global.set $context (call $qjs_get_context_ptr))
  ;; The C stack has 1 MiB. The rest is for code that does not check it.
  (call $qjs_set_max_stack_size (i32.const 917504))

  (local.set $sys (call $JS_NewObject (global.get $context)))
  (call $expose (local.get $sys))
  (drop (call $JS_SetPropertyStr (global.get $context)
    (call $JS_GetGlobalObject (global.get $context)) (string "__airlock") (local.get $sys)))

  (local.set $prelude (call $config_get (call $storeText (string "airlock:js/prelude"))))
  (call $check (call $JS_Eval (global.get $context)
    (call $load (local.get $prelude)) (i32.wrap_i64 (call $length (local.get $prelude)))
    (string "<prelude>") (i32.const 0))))

;; A call of any kind. 3 << 32 is undefined.
(func $plugin.invoke
  (call $check (call $JS_Call (global.get $context) (global.get $handler)
    (i64.const 0x300000000) (i32.const 0) (i32.const 0))))
(func $plugin.score (call $plugin.invoke))
(func $plugin.critique (call $plugin.invoke))

;; Fails if the value is 6 << 32, which means that something was thrown. The
;; prelude catches what it can. What no script can catch is the want of memory, which
;; QuickJS may declare without asking the host: asking for 1 TiB ends the call so.
(func $check (param $value i64) (local $thrown i64)
  (if (i64.eq (local.get $value) (i64.const 0x600000000))
    (then
      (local.set $thrown (call $JS_GetException (global.get $context)))
      (if (call $JS_IsUncatchableError (local.get $thrown))
        (then (drop (call $alloc (i64.const 0x10000000000)))))
      (call $error_set (call $storeText (call $JS_ToCStringLen2 (global.get $context)
        (i32.const 0) (local.get $thrown) (i32.const 0))))
      (call $proc_exit (i32.const 1)))))

(func $serve (param $function i64)
  (global.set $handler (call $JS_DupValue (global.get $context) (local.get $function))))

;; Runs an ES module, and returns a promise of its exports.
(func $evaluate (param $at i32) (param $size i32) (result i64)
  (i64.load (call $qjs_eval (local.get $at) (local.get $size) (string "<bundle>") (i32.const 1))))

;; Copies bytes into a new block of the host's, which is a whole number of words.
(func $store (param $at i32) (param $size i32) (result i64) (local $block i64) (local $i i32)
  (local.set $block (call $alloc (i64.extend_i32_u (local.get $size))))
  (loop
    (if (i32.lt_u (local.get $i) (local.get $size))
      (then
        (call $store_u64 (i64.add (local.get $block) (i64.extend_i32_u (local.get $i)))
          (i64.load (i32.add (local.get $at) (local.get $i))))
        (local.set $i (i32.add (local.get $i) (i32.const 8)))
        (br 1))))
  (local.get $block))

(func $storeText (param $at i32) (result i64) (call $store (local.get $at) (call $strlen (local.get $at))))

;; Copies a block to new memory, for wasm_free, and ends it with a zero byte.
(func $load (param $block i64) (result i32) (local $at i32) (local $size i32) (local $i i32)
  (local.set $size (i32.wrap_i64 (call $length (local.get $block))))
  (local.set $at (call $wasm_malloc (i32.add (local.get $size) (i32.const 8))))
  (if (i32.eqz (local.get $at)) (then (unreachable)))
  (loop
    (if (i32.lt_u (local.get $i) (local.get $size))
      (then
        (i64.store (i32.add (local.get $at) (local.get $i))
          (call $load_u64 (i64.add (local.get $block) (i64.extend_i32_u (local.get $i)))))
        (local.set $i (i32.add (local.get $i) (i32.const 8)))
        (br 1))))
  (i64.store (i32.add (local.get $at) (local.get $size)) (i64.const 0))
  (local.get $at))

;; Converts a JavaScript number, by way of the unused address 8.
(func $integer (param $value i64) (result i64)
  (drop (call $JS_ToInt64Ext (global.get $context) (i32.const 8) (local.get $value)))
  (i64.load (i32.const 8)))
