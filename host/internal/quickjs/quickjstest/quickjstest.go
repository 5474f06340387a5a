// Package quickjstest gives tests QuickJS.
package quickjstest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/host/internal/quickjs"
)

// Cache returns a cache that holds QuickJS. All test runs share it, so npm fetches
// that once.
func Cache(t testing.TB) quickjs.Cache {
	t.Helper()
	base, err := os.UserCacheDir()
	if err != nil {
		base = t.TempDir()
	}
	cache := quickjs.Cache(filepath.Join(base, "airlock", "runtimes"))
	if _, err := cache.Get(t.Context()); err != nil {
		t.Fatal(err)
	}
	return cache
}
