;; Reads headers that never end.
(data (i32.const 0) "{\"url\": \"{server}/endless-headers\"}")
(func $misbehave (call $fetch))
