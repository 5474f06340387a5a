package build

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/textfile"
)

// A cacheEntry is the path of a file that holds a module after its SHA-256.
// The empty entry keeps nothing.
type cacheEntry string

// maxEntries bounds the cache. A small module is about 3 MiB.
const maxEntries = 200

func (b Builder) cacheEntry(files source.Files, deps Deps, tc toolchain) cacheEntry {
	// Only the go command knows which files of a local dependency matter, so
	// such a build is left to Go's own cache.
	if b.CacheDir == "" || deps.local {
		return ""
	}
	key := source.Files{
		"source":  files.Marshal(),
		"go.mod":  deps.goMod(),
		"go.sum":  deps.sum,
		"airlock": []byte(Fingerprint()),
		"go":      []byte(tc.Version),
	}.Hash()
	return cacheEntry(filepath.Join(b.CacheDir, "built", key))
}

// load treats a damaged entry as a missing one.
func (e cacheEntry) load() ([]byte, bool) {
	data, err := os.ReadFile(string(e))
	if err != nil || len(data) < sha256.Size {
		return nil, false
	}
	module := data[sha256.Size:]
	sum := sha256.Sum256(module)
	return module, bytes.HasPrefix(data, sum[:])
}

func (e cacheEntry) store(module []byte) error {
	if e == "" {
		return nil
	}
	dir := filepath.Dir(string(e))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	prune(dir, maxEntries-1)
	sum := sha256.Sum256(module)
	return textfile.WriteFile(string(e), append(sum[:], module...))
}

// prune removes all but the newest files in dir, as far as it can.
func prune(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(keep, len(files)):] {
		_ = os.Remove(filepath.Join(dir, file.Name()))
	}
}
