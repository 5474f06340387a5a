package config

import (
	"math"
	"time"

	"github.com/airlock/airlock/host"
)

// A wasm memory is a whole number of pages, and its size must fit in 32 bits.
const (
	pageSize  = 64 << 10
	maxMemory = 4<<30 - pageSize
)

func readLimits(n *node) (l host.Limits) {
	n.fields(limitKeys(&l))
	return l
}

// readLimits reads a tool's limits, which have one more than those of other plugins.
func (t *Tool) readLimits(n *node) {
	valid := limitKeys(&t.Limits)
	valid["output_tokens"] = func(n *node) {
		if !n.null() && n.value != "0" { // both ask for no cap
			t.OutputTokens = countIn[int64](1, math.MaxInt32)(n)
		}
	}
	n.fields(valid)
}

// limitKeys refuse zero, which a reader could take for "no limit" and package
// host takes for the default.
func limitKeys(l *host.Limits) keys {
	return keys{
		"timeout":  set(&l.Timeout, readTimeout),
		"memory":   set(&l.Memory, readMemory),
		"output":   set(&l.Output, readSize),
		"fuel":     set(&l.Fuel, countIn[int64](1, math.MaxInt64)),
		"requests": set(&l.Requests, countIn[int64](1, math.MaxInt32)),
		"response": set(&l.Response, readSize),
		"write":    set(&l.Write, readSize),
		"files":    set(&l.Files, countIn[int64](1, math.MaxInt32)),
		"state":    set(&l.State, readSize),
	}
}

func readTimeout(n *node) time.Duration {
	timeout := readDuration(n)
	if timeout == 0 {
		n.want("longer than zero")
	}
	return timeout
}

func readMemory(n *node) int64 {
	size := readSize(n)
	if size < pageSize {
		n.want("at least 64KiB, with a unit as in 256MiB")
	} else if size > maxMemory {
		n.want("at most 4GiB less 64KiB (4194240KiB), the limit of WebAssembly")
	}
	return size
}
