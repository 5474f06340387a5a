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
}

// maxMemory is one page short of all that 32 bits can address.
const maxMemory = 4<<30 - 64<<10

// resolve checks the limits and fills in the defaults.
func (l Limits) resolve() (abi.Limits, error) {
	if l.Timeout < 0 || l.Memory < 0 || l.Output < 0 || l.Fuel < 0 {
		return abi.Limits{}, fmt.Errorf("a limit is negative: %+v", l)
	}
	return abi.Limits{
		Timeout: cmp.Or(l.Timeout, 10*time.Second),
		Memory:  min(cmp.Or(l.Memory, 256<<20), maxMemory),
		Output:  cmp.Or(l.Output, 4<<20),
		Fuel:    l.Fuel,
	}, nil
}
