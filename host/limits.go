package host

import "time"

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
	// leaves only the timeout.
	Fuel int64
}
