package foreign

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/capability"
	"github.com/airlock/airlock/host/internal/hypermcp"
	"github.com/airlock/airlock/host/internal/meter"
	"github.com/airlock/airlock/host/internal/script"
	"github.com/airlock/airlock/host/internal/wasm"
)

// Survey is what a module's bytes show. Its names are the author's.
type Survey struct {
	// Kinds are what it can be used as: "tool", "scorer", "critic", "WASI command",
	// "hyper-mcp v1" or "hyper-mcp v2". Failing those it is an "Extism plugin", a
	// "module", or a "component".
	Kinds []string `json:"kinds"`
	// Language goes by the marks of a toolchain, which an author can forge.
	Language string   `json:"language,omitempty"`
	Exports  []string `json:"exports"`
	// Capabilities are the most that it could use, if granted.
	Capabilities []Capability `json:"capabilities"`
	// Caveat says why they overstate, where that is known.
	Caveat string `json:"caveat,omitempty"`
	// Problems say why Airlock cannot load it.
	Problems []string `json:"problems"`
}

// Capability is a key of "allow", with the imports that lead to it.
type Capability struct {
	Name    string   `json:"name"`
	Imports []string `json:"imports"`
}

// Examine surveys a module without compiling it. The error is for what is neither
// a component nor a module that Airlock can read.
func Examine(module []byte) (Survey, error) {
	s := Survey{Exports: []string{}, Capabilities: []Capability{}, Problems: []string{}}
	m, err := wasm.Parse(module)
	switch {
	case err != nil && isComponent(module):
		s.Kinds, s.Problems = []string{"component"}, []string{err.Error()}
		return s, nil
	case err != nil:
		return s, err
	}
	s.Exports, s.Language = callable(m), languageOf(module)
	s.Kinds, s.Caveat = kindsOf(module, m, s.Exports), caveats[s.Language]
	s.addCapabilities(m)
	s.addUnlinked(m)
	return s, nil
}

func isComponent(module []byte) bool {
	return len(module) >= len(header) && bytes.HasPrefix(module, []byte("\x00asm")) && module[6] == 1
}

// registrations are the Go SDK's function for each usual export. A module built on
// it has all three exports, but the linker keeps only the functions that are used.
var registrations = []struct{ export, function string }{{"invoke", "Tool"}, {"score", "Scorer"}, {"critique", "Critic"}}

func kindsOf(module []byte, m *wasm.Module, exports []string) []string {
	var exported, registered []string
	for _, r := range registrations {
		if slices.Contains(exports, r.export) {
			exported = append(exported, kinds[r.export])
		}
		if bytes.Contains(module, []byte("/airlock/sdk."+r.function+"[")) {
			registered = append(registered, kinds[r.export])
		}
	}
	if registered != nil {
		exported = registered
	}
	if v := hypermcp.Detect(exports); v != 0 {
		exported = append(exported, fmt.Sprintf("hyper-mcp v%d", v))
	}
	switch {
	case exported != nil:
		return exported
	case isCommand(exports):
		return []string{"WASI command"}
	case slices.ContainsFunc(m.Imports, func(imp wasm.Import) bool { return imp.Module == extismModule }):
		return []string{"Extism plugin"}
	}
	return []string{"module"}
}

// marks are text that toolchains leave in a module. C comes last, since the
// others link parts that Clang compiled.
var marks = []struct{ language, text string }{
	{"TinyGo", "\x06TinyGo"}, {"TinyGo", "tinygo_"},
	{"Go", "runtime.gopanic"},
	{"Haskell", "\x07hs_init"},
	{"Rust", "\x05rustc"}, {"Rust", "/rustc/"},
	{"AssemblyScript", "~\x00l\x00i\x00b\x00/"},
	{"C or C++", "clang"},
}

func languageOf(module []byte) string {
	if _, sections := script.Split(module); sections[script.Code] != "" {
		return "JavaScript"
	}
	for _, mark := range marks {
		if bytes.Contains(module, []byte(mark.text)) {
			return mark.language
		}
	}
	return ""
}

var caveats = map[string]string{
	"JavaScript": "The interpreter imports all of these for every script, so they say nothing of this one.",
	"Go":         "Go imports what any linked code might call, and its standard library opens files of its own, such as time zones.",
}

const (
	extismModule  = "extism:host/env"
	wasiModule    = "wasi_snapshot_preview1"
	airlockModule = "airlock:host/v1"
)

// implied lists the imports without which a grant is of no use. A file is opened
// for writing by the same function as for reading.
var implied = []struct {
	name, module string
	imports      []string
}{
	{"http", extismModule, []string{"http_request"}},
	{"read", wasiModule, []string{"path_open", "path_filestat_get", "path_readlink", "fd_readdir"}},
	{"write", wasiModule, []string{
		"path_open", "path_create_directory", "path_remove_directory", "path_unlink_file", "path_rename",
		"path_link", "path_symlink", "path_filestat_set_times",
	}},
	{"state", extismModule, []string{"var_get", "var_set"}},
	{"models", airlockModule, []string{"complete", "embed"}},
	{"tools", airlockModule, []string{"call_tool"}},
}

func (s *Survey) addCapabilities(m *wasm.Module) {
	for _, c := range implied {
		imports := without(c.imports, func(name string) bool {
			return !slices.ContainsFunc(m.Imports, func(imp wasm.Import) bool { return imp.Module == c.module && imp.Name == name })
		})
		if imports != nil {
			s.Capabilities = append(s.Capabilities, Capability{c.name, imports})
		}
	}
}

// addUnlinked asks the host's own linker about each import.
func (s *Survey) addUnlinked(m *wasm.Module) {
	var custom []abi.CustomFunc
	if hypermcp.Detect(s.Exports) != 0 {
		for _, f := range hypermcp.Funcs() {
			bound, _ := capability.NewFunc("extism:host/user", f.Name, f.ReadOnly, f.Do) // they have valid signatures
			custom = append(custom, bound.CustomFunc)
		}
	}
	for _, imp := range m.Imports {
		alone := &meter.Module{Imports: []meter.Import{{Module: imp.Module, Name: imp.Name, Type: m.Types[imp.Type]}}}
		if _, err := abi.Link(alone, custom); err != nil {
			s.Problems = append(s.Problems, err.Error())
		}
	}
}
