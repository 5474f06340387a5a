package host

import (
	"cmp"
	"fmt"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
)

// Sizes past which input is refused before any work is done on it.
const (
	// MaxModule is the size of the largest module that Load accepts.
	MaxModule = 64 << 20
	// MaxInput is the size of the largest case or request. Call does not
	// enforce it, because a scorer receives a case and an output together.
	MaxInput = 16 << 20
)

// Limits bound one call, and a module's initialiser. The zero value of each
// field is a safe default.
type Limits struct {
	// Timeout is wall-clock time, sleep and I/O included. Zero means 10 s.
	Timeout time.Duration
	// Memory is the bytes that linear memory, tables and buffers held by the
	// host may take together. Zero means 256 MiB.
	Memory int64
	// Output is the size of the largest result. Zero means 4 MiB.
	Output int64
	// Fuel is about one unit an instruction, the same on every machine. Zero
	// leaves only the timeout. An initialiser may always use 500 million.
	Fuel int64

	// The rest are quotas on capabilities. A call that passes one ends with
	// CodeBudget.

	// Requests counts those to servers, models and tools together, redirects
	// included. Zero means 100.
	Requests int64
	// Response is the size of an HTTP body, decompressed, or of a Service's reply.
	// Zero means 8 MiB.
	Response int64
	// Write is the bytes written to files. Zero means 64 MiB.
	Write int64
	// Files counts the files and folders created. Zero means 1,000.
	Files int64
	// State is the size of all keys and values, as kept. Zero means 1 MiB.
	State int64
}

// maxMemory is one page short of all that 32 bits can address.
const maxMemory = 4<<30 - 64<<10

// resolve checks the limits and fills in the defaults.
func (l Limits) resolve() (Limits, error) {
	if min(int64(l.Timeout), l.Memory, l.Output, l.Fuel, l.Requests, l.Response, l.Write, l.Files, l.State) < 0 {
		return l, fmt.Errorf("a limit is negative: %+v", l)
	}
	if l.Memory > maxMemory {
		return l, fmt.Errorf("a memory limit of %d bytes is more than WebAssembly can use: the most is 4 GiB less 64 KiB", l.Memory)
	}
	return Limits{
		Timeout:  cmp.Or(l.Timeout, abi.DefaultTimeout),
		Memory:   cmp.Or(l.Memory, abi.DefaultMemory),
		Output:   cmp.Or(l.Output, abi.DefaultOutput),
		Fuel:     l.Fuel,
		Requests: cmp.Or(l.Requests, 100),
		Response: cmp.Or(l.Response, abi.DefaultResponse),
		Write:    cmp.Or(l.Write, 64<<20),
		Files:    cmp.Or(l.Files, 1000),
		State:    cmp.Or(l.State, abi.DefaultState),
	}, nil
}
