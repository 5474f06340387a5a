;; Waits for ever on a shared memory, where no fuel is spent.
(module (memory 1 1 shared)
  (func (export "invoke") (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))))
