package pack

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/bundle"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/wasm"
)

var usualExport = map[string]string{"tool": "invoke", "scorer": "score", "critic": "critique"}

// Classify fills in the kind, unless that is given, and the export, as far as the
// module shows them. A module on one of Airlock's own SDKs has all the usual
// exports, so for it the source decides. If the module is invalid, the error is a
// *host.Error.
func (m *Manifest) Classify(module []byte, files source.Files) error {
	exports, err := callable(module)
	if err != nil {
		return &host.Error{Code: host.CodeInvalidModule, Message: err.Error()}
	}
	var kinds []string
	for kind, export := range usualExport {
		if slices.Contains(exports, export) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) > 1 {
		kinds = declaredKinds(files)
	}
	if m.Kind == "" && len(kinds) == 1 {
		m.Kind = kinds[0]
	}
	switch {
	case slices.Contains(exports, usualExport[m.Kind]):
		m.Export = usualExport[m.Kind]
	case len(kinds) == 0 && len(exports) == 1:
		m.Export = exports[0]
	case len(kinds) > 0 && m.Kind != "":
		return fmt.Errorf("the module is no %s: it lacks the export %q", m.Kind, usualExport[m.Kind])
	}
	return nil
}

// callable lists the exports that a host could call as a plugin's.
func callable(module []byte) (names []string, err error) {
	parsed, err := wasm.Parse(module)
	if err != nil {
		return nil, err
	}
	for _, e := range parsed.Exports {
		setUp := e.Name == "" || e.Name == "_initialize" || strings.HasPrefix(e.Name, "__")
		if e.Kind == wasm.KindFunc && len(parsed.FuncType(e.Index).Params) == 0 && !setUp {
			names = append(names, e.Name)
		}
	}
	if names == nil {
		return nil, errors.New("the module has no export that can be called")
	}
	return names, nil
}

var (
	goHandler  = regexp.MustCompile(`(?m)^[^/\n]*\bsdk\.(Tool|Scorer|Critic)[(\[]`)
	scriptType = regexp.MustCompile(`(?m)^[^/\n]*(?::|satisfies) (Tool|Scorer|Critic)\b`)
)

// declaredKinds finds the handlers that Go source registers, and the types that TypeScript gives its own.
func declaredKinds(files source.Files) []string {
	pattern, isCode := goHandler, func(name string) bool { return strings.HasSuffix(name, ".go") }
	if files.IsScript() {
		pattern, isCode = scriptType, bundle.IsScript
	}
	found := map[string]bool{}
	for name, text := range files {
		if !isCode(name) || strings.HasSuffix(name, ".d.ts") || strings.Contains(name, bundle.Packages) {
			continue
		}
		for _, match := range pattern.FindAllSubmatch(text, -1) {
			found[strings.ToLower(string(match[1]))] = true
		}
	}
	return slices.Collect(maps.Keys(found))
}
