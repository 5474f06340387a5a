// Airlock-wasmtime is the worker that runs plugins on Wasmtime. Airlock starts
// it for a plugin with "engine: wasmtime". It is a command of its own so that
// airlock itself needs no cgo.
package main

import (
	"runtime"

	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/worker"
)

// Guest code runs on its thread's stack. This keeps it off the first thread,
// whose stack has whatever size the system gave it.
func init() { runtime.LockOSThread() }

func main() {
	worker.Serve(func(entry cache.Entry) engine.Engine { return newEngine(entry) })
}
