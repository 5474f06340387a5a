;; Has a data segment that lies past its memory.
(module (memory 1) (data (i32.const 65535) "ab"))
