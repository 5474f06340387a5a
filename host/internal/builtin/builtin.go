// Package builtin carries the first-party scorers and critics as one prebuilt
// module, so that scoring needs no Go toolchain.
package builtin

//go:generate go run ./gen

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

//go:embed bundle.wasm.zst
var compressed []byte

// Module returns the module that exports every built-in. All callers share the
// bytes, and must not change them.
func Module() ([]byte, error) { return module() }

var module = sync.OnceValues(func() ([]byte, error) {
	wasm, err := zstd.DecodeTo(nil, compressed)
	if err != nil {
		return nil, fmt.Errorf("unpack the built-in scorers: %w", err)
	}
	return wasm, nil
})
