package worker

import (
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/airlock/airlock/host/internal/abi"
)

// heap has Go's collector keep a worker well under its parent's cap, which
// garbage alone could otherwise pass.
type heap struct {
	mu      sync.Mutex
	base    int64
	allowed allowances
}

// rest returns the memory that compiling took, and makes room for the initialiser.
func (h *heap) rest(limits abi.Limits) {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.base = int64(stats.Sys-stats.HeapReleased) + 32*mib
	h.allowed.peak = allowance(limits, nil)
	h.apply()
}

// allow adds an allowance, or takes one back.
func (h *heap) allow(n int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.allowed.add(n) {
		h.apply()
	}
}

func (h *heap) apply() { debug.SetMemoryLimit(h.base + h.allowed.peak/2) }
