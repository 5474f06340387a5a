package build

import (
	"bytes"
	"embed"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/host/internal/source"
)

// overlayFS holds what a Go runtime needs to start from a snapshot.
//
//go:embed overlay
var overlayFS embed.FS

// overlays maps a file to add under GOROOT/src to its place in overlayFS.
var overlays = map[string]string{
	"runtime/airlock.go":              "overlay/runtime.go.txt",
	"internal/chacha8rand/airlock.go": "overlay/chacha8rand.go.txt",
}

const overlayFile = "overlay.json"

// overlay returns the go command's overlay file, and the one file that it
// names which depends on the toolchain: the collector, changed to leave the
// date alone. See airlockNoDate.
func (w *workspace) overlay() (source.Files, error) {
	const patched = "overlay/mgc.go.txt"
	std := filepath.Join(w.tc.Root, "src")
	collector := filepath.Join(std, "runtime", "mgc.go")
	text, err := os.ReadFile(collector)
	if err != nil {
		return nil, err
	}
	replace := map[string]string{collector: w.path(patched)}
	for target, name := range overlays {
		replace[filepath.Join(std, target)] = w.path(name)
	}
	index, err := json.Marshal(map[string]any{"Replace": replace})
	return source.Files{
		overlayFile: index,
		patched:     bytes.ReplaceAll(text, []byte("time_now()"), []byte("airlockNoDate()")),
	}, err
}
