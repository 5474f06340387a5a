package sdk

import (
	"encoding/json"
	"runtime"
	"sync"
)

// settle does before the host's snapshot what every call would otherwise
// repeat. It runs with the first handler, by when the packages that the plugin
// imports have made their garbage.
var settle = sync.OnceFunc(func() {
	// Go first collects at 4 MiB of heap. A snapshot taken just short of that
	// would collect in every call.
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > 1<<20 {
		runtime.GC()
	}

	// The first object of each size makes the allocator set up a span, which
	// dirties pages and may grow the memory.
	for size := 8; size <= 1024; size += max(8, size/16&^7) {
		plainSink, pointerSink = make([]byte, size), make([]*byte, size/8)
	}

	// Fill encoding/json's pools, and its caches for what an `any` holds.
	var v any
	_ = json.Unmarshal([]byte(`{"a":[1,"b",true,null]}`), &v)
	_, _ = encode([]any{v, 0, []string{}, map[string]string{}})
})

// Objects with and without pointers have separate spans. Storing them here
// forces them onto the heap.
var (
	plainSink   []byte
	pointerSink []*byte
)
