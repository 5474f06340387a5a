//go:build unix

package conformance

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"
)

// peaks are the most resident memory that was in use, in bytes.
type peaks struct {
	measured bool  // not without Linux's /proc
	own      int64 // what this process added
	worker   int64 // all of the largest worker
}

// watchPeaks measures until its result is called. The kernel keeps each peak, but
// forgets it with the process: of a worker that ends, the last moments are missed.
func watchPeaks(t testing.TB) (stop func() peaks) {
	const resetPeak = "5"
	debug.FreeOSMemory()
	if os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0) != nil {
		return func() peaks { return peaks{} }
	}
	before := peakOf("self")
	ctx, cancel := context.WithCancel(t.Context())
	largest := make(chan int64, 1)
	go func() {
		var peak int64
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(20 * time.Millisecond):
			}
			peak = max(peak, peakOfWorkers())
		}
		largest <- peak
	}()
	return func() peaks {
		cancel()
		return peaks{measured: true, own: peakOf("self") - before, worker: <-largest}
	}
}

func peakOfWorkers() (peak int64) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		pids, _ := os.ReadFile(list)
		for pid := range strings.FieldsSeq(string(pids)) {
			// Until it has this name, a child shares the memory of this process.
			if command, _ := os.ReadFile("/proc/" + pid + "/cmdline"); strings.HasPrefix(string(command), "airlock-worker") {
				peak = max(peak, peakOf(pid))
			}
		}
	}
	return peak
}

// peakOf is zero for a process that has ended.
func peakOf(pid string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	number, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kib << 10
}
