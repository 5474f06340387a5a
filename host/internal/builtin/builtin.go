// Package builtin carries the first-party scorers as one prebuilt module, so
// that scoring needs no Go toolchain.
package builtin

//go:generate go run ./gen

import (
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Info describes a built-in scorer.
type Info struct {
	Name   string // as written in airlock.yaml
	Export string // in Module
	// Version rises whenever some case would get a different score. Cached
	// verdicts count a built-in by it, and so survive a rebuild of the module.
	Version       int
	NeedsExpected bool
}

var scorers = []Info{
	{Name: "exact", Export: "exact", Version: 1, NeedsExpected: true},
	{Name: "fields", Export: "fields", Version: 1, NeedsExpected: true},
	{Name: "json_schema", Export: "json_schema", Version: 1},
	{Name: "levenshtein", Export: "levenshtein", Version: 1, NeedsExpected: true},
}

// Scorers lists the built-in scorers by name.
func Scorers() []Info { return slices.Clone(scorers) }

// Scorer finds a built-in scorer.
func Scorer(name string) (Info, bool) {
	for _, info := range scorers {
		if info.Name == name {
			return info, true
		}
	}
	return Info{}, false
}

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
