package quickjs_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/quickjs"
	"github.com/airlock/airlock/host/internal/quickjs/quickjstest"
)

func tarball(t *testing.T, module []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	_ = archive.WriteHeader(&tar.Header{Name: "package/README.md"})
	_ = archive.WriteHeader(&tar.Header{Name: "package/quickjs.wasm", Size: int64(len(module))})
	_, err := archive.Write(module)
	if err := errors.Join(err, archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestAddChecksThePin(t *testing.T) {
	module, err := quickjstest.Cache(t).Get(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	altered := append(bytes.Clone(module), 0)
	for name, c := range map[string]struct {
		data []byte
		ok   bool
	}{
		"module": {module, true}, "tarball": {tarball(t, module), true},
		"altered": {altered, false}, "altered tarball": {tarball(t, altered), false},
		"cut tarball": {tarball(t, module)[:1000], false}, "empty": {nil, false},
	} {
		cache, file := quickjs.Cache(t.TempDir()), filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(file, c.data, 0o666); err != nil {
			t.Fatal(err)
		}
		err := cache.Add(t.Context(), file)
		_, missing := cache.Find()
		if (err == nil) != c.ok || (missing == nil) != c.ok || err != nil && !strings.Contains(err.Error(), "SHA-256") {
			t.Errorf("%s: got %v, and then %v", name, err, missing)
		}
	}
}

func TestADamagedCacheWithoutNPMSaysWhatToDo(t *testing.T) {
	t.Setenv("PATH", "")
	cache := quickjs.Cache(t.TempDir())
	if err := os.WriteFile(cache.Path(), []byte("\x00asm"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := cache.Get(t.Context()); err == nil ||
		!strings.Contains(err.Error(), cache.Path()+" was passed over") || !strings.Contains(err.Error(), "airlock runtime add js --from") {
		t.Errorf("got %v", err)
	}
}
