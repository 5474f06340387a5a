// Package wasmtest assembles the modules that tests write as text.
package wasmtest

import (
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

// Wat assembles a module from the WebAssembly text format.
func Wat(t testing.TB, text string) []byte {
	t.Helper()
	module, err := wasmtime.Wat2Wasm(text)
	if err != nil {
		t.Fatalf("assembling a test module: %v", err)
	}
	return module
}
