package foreign

import (
	"slices"

	"github.com/airlock/airlock/host/internal/wasm"
)

// Exports lists, sorted, the functions of a module that a call can run. It
// compiles nothing, and is nil for what is not a module.
func Exports(module []byte) []string {
	m, err := wasm.Parse(module)
	if err != nil {
		return nil
	}
	return callable(m)
}

var initialisers = []string{"_initialize", "__wasm_call_ctors", "airlock_reseed"}

func callable(m *wasm.Module) []string {
	names := []string{}
	for _, e := range m.Exports {
		if e.Kind != wasm.KindFunc || slices.Contains(initialisers, e.Name) {
			continue
		}
		if t := m.FuncType(e.Index); len(t.Params) == 0 && slices.Contains([]string{"", string(wasm.I32), string(wasm.I64)}, string(t.Results)) {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return names
}
