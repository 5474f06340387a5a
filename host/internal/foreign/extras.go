// Package foreign reads what was not built for Airlock, or not here: Extism
// manifests, and what they, packages and modules say about a plugin.
package foreign

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/hypermcp"
)

// Extras are what a plugin brings besides its module. They are its author's word:
// they fill in what the operator left out and lower limits, and never grant. The
// zero value brings nothing. They are stored, as JSON.
type Extras struct {
	// Package is the digest of the package that it came in. Such a plugin is not
	// the operator's own, so it runs in a worker.
	Package  string            `json:"package,omitempty"`
	Kind     string            `json:"kind,omitempty"` // what Export is for: "tool", "scorer" or "critic"
	Export   string            `json:"export,omitempty"`
	Contract contract.Contract `json:"contract,omitzero"`
	// Tools is a hyper-mcp plugin's listing.
	Tools   []hypermcp.Tool   `json:"tools,omitempty"`
	Request config.Allow      `json:"request,omitzero"`
	Limits  Limits            `json:"limits,omitzero"`
	Config  map[string]string `json:"config,omitempty"`
}

// Apply lowers the spec's limits, and adds the config values that it lacks.
func (e Extras) Apply(spec *host.Spec) {
	e.Limits.lower(&spec.Limits)
	if len(e.Config) > 0 {
		merged := maps.Clone(e.Config)
		maps.Copy(merged, spec.Config)
		spec.Config = merged
	}
}

// kinds says what a plugin with each of the usual exports is.
var kinds = map[string]string{"invoke": "tool", "score": "scorer", "critique": "critic"}

// ExportFor returns the export that stands for a usual one, such as "invoke": the
// package's, or a WASI command's _start. Any other name stands for itself.
func (e Extras) ExportFor(usual string, exports []string) string {
	switch {
	case kinds[usual] == "":
		return usual
	case e.Export != "" && cmp.Or(e.Kind, kinds[usual]) == kinds[usual]:
		return e.Export
	case isCommand(exports):
		return "_start"
	}
	return usual
}

// isCommand overlooks what the toolchains of C, Rust and TinyGo export for themselves.
func isCommand(exports []string) bool {
	return slices.Contains(exports, "_start") && !slices.ContainsFunc(exports, func(name string) bool {
		return name != "_start" && !strings.HasPrefix(name, "__") && !strings.HasPrefix(name, "asyncify_")
	})
}

const (
	header  = "\x00asm\x01\x00\x00\x00"
	section = "\x0eairlock:extras" // a custom section's name, after its length
)

// Attach puts the extras in the module as its first section, so that a stored
// module needs nothing else. What is not a core module is returned as it is.
func (e Extras) Attach(module []byte) []byte {
	body, ok := bytes.CutPrefix(module, []byte(header))
	if !ok {
		return module
	}
	text, _ := json.Marshal(e) // its schemas were JSON
	start := binary.AppendUvarint([]byte(header+"\x00"), uint64(len(section)+len(text)))
	return slices.Concat(start, []byte(section), text, body)
}

// Detach reverses Attach. It returns any other module, valid or not, as it is.
func Detach(module []byte) ([]byte, Extras) {
	rest, ok := bytes.CutPrefix(module, []byte(header+"\x00"))
	size, n := binary.Uvarint(rest)
	if !ok || n <= 0 || size > uint64(len(rest)-n) {
		return module, Extras{}
	}
	var e Extras
	if text, ok := bytes.CutPrefix(rest[n:][:size], []byte(section)); !ok || json.Unmarshal(text, &e) != nil {
		return module, Extras{}
	}
	return append([]byte(header), rest[n:][size:]...), e
}
