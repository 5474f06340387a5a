package foreign

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
	"github.com/airlock/airlock/host/internal/wasm"
)

// MaxManifest is the size of the largest manifest: room for a module in base64.
const MaxManifest = host.MaxModule / 2 * 3

// IsManifest reports whether a file is named like an Extism manifest.
func IsManifest(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }

// Manifest is an Extism manifest.
type Manifest struct {
	Extras
	// Main is the module whose exports are called.
	Main Module
}

// wireManifest has the spellings of Extism's Go and Rust hosts.
type wireManifest struct {
	Schema string   `json:"$schema"`
	Wasm   []Module `json:"wasm"`
	Memory struct {
		MaxPages uint32 `json:"max_pages"`
		Max      uint32 `json:"max"`
		Response *int64 `json:"max_http_response_bytes"`
		Vars     *int64 `json:"max_var_bytes"`
	} `json:"memory"`
	Config  map[string]string `json:"config"`
	Hosts   []string          `json:"allowed_hosts"`
	Paths   map[string]string `json:"allowed_paths"`
	Timeout uint64            `json:"timeout_ms"`
}

var manifestKeys = strings.Fields(`wasm memory config allowed_hosts allowed_paths timeout_ms
	max_pages max_http_response_bytes max_var_bytes path data url hash name method headers`)

// ParseManifest reads a manifest in any of the encodings of package textfile. An
// error starts with name.
func ParseManifest(name string, data []byte) (*Manifest, error) {
	text, err := textfile.Read(name, bytes.NewReader(data), MaxManifest>>20)
	if err != nil {
		return nil, err
	}
	var wire wireManifest
	if offset, err := wire.decode(text); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, 1+bytes.Count(text[:min(offset, len(text))], []byte("\n")), err)
	}
	m := &Manifest{Extras: Extras{Request: wire.request(), Limits: wire.limits(), Config: wire.Config}, Main: wire.main()}
	if err := m.Main.prepare(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// decode returns a fault with its offset.
func (w *wireManifest) decode(text []byte) (int, error) {
	if fault, ok := errors.AsType[*jsonx.Error](jsonx.Check(text)); ok {
		return fault.Offset, fault
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // a misspelt hash would otherwise go unchecked
	err := decoder.Decode(w)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return int(wrong.Offset), fmt.Errorf("%s cannot be the JSON %.40s that it is here", cmp.Or(wrong.Field, "an Extism manifest"), wrong.Value)
	}
	switch {
	case len(w.Wasm) == 0:
		return 0, errors.New(`this is not an Extism manifest, which names a module as in {"wasm": [{"path": "plugin.wasm"}]}`)
	case err == nil:
		return 0, nil
	}
	quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field ")
	if !unknown {
		return 0, err
	}
	key, _ := strconv.Unquote(quoted)
	return keyOffset(text, quoted), fmt.Errorf("unknown key %.60q %s", key, textfile.Hint(key, manifestKeys))
}

func keyOffset(text []byte, quoted string) int {
	if at := regexp.MustCompile(regexp.QuoteMeta(fmt.Sprintf("%.200s", quoted)) + `\s*:`).FindIndex(text); at != nil {
		return at[0]
	}
	return 0
}

// main picks as Extism does: the module named main, the first with no name, or the last.
func (w *wireManifest) main() Module {
	index := len(w.Wasm) - 1
	for _, name := range []string{"", "main"} {
		if i := slices.IndexFunc(w.Wasm, func(m Module) bool { return m.Name == name }); i >= 0 {
			index = i
		}
	}
	main := w.Wasm[index]
	for _, other := range slices.Delete(w.Wasm, index, index+1) {
		main.others = append(main.others, other.Name)
	}
	return main
}

func (w *wireManifest) request() config.Allow {
	asked := config.Allow{HTTP: w.Hosts}
	for folder, guest := range w.Paths {
		mounts := &asked.Write
		folder, readOnly := strings.CutPrefix(folder, "ro:")
		if readOnly {
			mounts = &asked.Read
		}
		if *mounts == nil {
			*mounts = map[string]string{}
		}
		guest = path.Join("/", guest)
		(*mounts)[guest] = max((*mounts)[guest], folder) // of two for one place, always the same
	}
	return asked
}

func (w *wireManifest) limits() Limits {
	// To Extism a negative size is the default, and 0 is none at all.
	size := func(n *int64) int64 {
		if n == nil || *n < 0 {
			return 0
		}
		return max(*n, 1)
	}
	return Limits{
		Timeout:  time.Duration(min(w.Timeout, math.MaxInt32)) * time.Millisecond,
		Memory:   int64(cmp.Or(w.Memory.MaxPages, w.Memory.Max)) * wasm.PageSize,
		Response: size(w.Memory.Response), State: size(w.Memory.Vars),
	}
}
