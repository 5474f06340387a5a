package build

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/host/internal/source"
)

// A cacheEntry is the path of a file that holds a module after its SHA-256.
// The empty entry keeps nothing.
type cacheEntry string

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
	tmp, err := os.CreateTemp(dir, "tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	sum := sha256.Sum256(module)
	_, err = tmp.Write(append(sum[:], module...))
	if err := errors.Join(err, tmp.Close()); err != nil {
		return err
	}
	return os.Rename(tmp.Name(), string(e))
}
