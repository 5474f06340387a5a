package quickjs

import (
	_ "embed"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/wasm"
)

//go:embed glue.wat
var glue string

// The glue starts a function's name with one of these to say what it is for.
const (
	replacesImport = "quickjs."
	isExported     = "plugin."
)

// linker rewrites QuickJS in place. Its imports give way to those of the bridge,
// which moves its functions, and all else is added at the end.
type linker struct {
	*wasm.Module
	assembler
	imports []wasm.Import // the new ones
}

// link makes the pinned QuickJS into an Extism plugin.
func link(quickjs []byte) ([]byte, error) {
	m, err := wasm.Parse(quickjs)
	if err != nil {
		return nil, err
	}
	l := &linker{Module: m, assembler: assembler{
		funcs: map[string]uint32{}, globals: map[string]uint32{}, pointersAt: m.Tables[0].Min,
	}}
	functions := bridgedFunctions()
	l.declareImports(functions)
	own := l.declare(parse(glue + bridge(functions)))
	if err := l.renumber(); err != nil {
		return nil, err
	}
	m.Imports, m.Exports = l.imports, []wasm.Export{{Name: "memory", Kind: wasm.KindMemory}}
	l.define(own)
	l.addSegments()
	return m.Encode(), nil
}

func (l *linker) typeIndex(t wasm.FuncType) uint32 {
	if !slices.ContainsFunc(l.Types, t.Equal) {
		l.Types = append(l.Types, t)
	}
	return uint32(slices.IndexFunc(l.Types, t.Equal))
}

// declareImports takes the bridge's imports, and the rest of QuickJS's from WASI.
func (l *linker) declareImports(functions []function) {
	add := func(i wasm.Import) {
		if _, ok := l.funcs[i.Name]; !ok && i.Module != "" && i.Module != "env" {
			l.funcs[i.Name], l.imports = uint32(len(l.imports)), append(l.imports, i)
		}
	}
	for _, f := range functions {
		add(wasm.Import{Module: f.module, Name: f.name, Type: l.typeIndex(f.signature())})
	}
	for _, i := range l.Imports {
		add(i)
	}
}

// declare numbers the glue's globals and functions, and returns the functions.
func (l *linker) declare(forms []form) (functions []form) {
	zero := map[wasm.Type]wasm.Const{wasm.I32: constant(0), wasm.I64: {Op: wasm.OpI64Const, Immediate: []byte{0}}}
	for _, f := range forms {
		if f.words[0] == "global" {
			l.globals[f.name()] = uint32(len(l.Globals))
			l.Globals = append(l.Globals, wasm.Global{Type: f.valueType(), Mutable: true, Init: zero[f.valueType()]})
		} else {
			l.funcs[f.name()] = uint32(len(l.imports) + len(l.Funcs) + len(functions))
			functions = append(functions, f)
		}
	}
	return functions
}

// moved gives the new index of one of QuickJS's functions. There is none for an
// import that nothing provides.
func (l *linker) moved(index uint32) (uint32, bool) {
	if old := uint32(len(l.Imports)); index >= old {
		return index - old + uint32(len(l.imports)), true
	}
	name := l.Imports[index].Name
	if to, ok := l.funcs[replacesImport+name]; ok {
		return to, true
	}
	to, ok := l.funcs[name]
	return to, ok
}

func (l *linker) renumber() error {
	for _, e := range l.Exports {
		if _, taken := l.funcs[e.Name]; !taken && e.Kind == wasm.KindFunc {
			l.funcs[e.Name], _ = l.moved(e.Index)
		}
	}
	for _, e := range l.Elements {
		for i := range e.Items {
			e.Items[i].Func, _ = l.moved(e.Items[i].Func)
		}
	}
	for i, f := range l.Funcs {
		code, d := make(wasm.Code, 0, len(f.Code)+len(f.Code)/16), l.Decode(f)
		for in := new(wasm.Instr); d.Next(in); {
			if in.Op != wasm.OpCall {
				code = append(code, in.Raw...)
			} else if to, ok := l.moved(in.Arg); ok {
				code = code.Op(wasm.OpCall, to)
			} else {
				code = code.Op(wasm.OpUnreachable)
			}
		}
		if l.Funcs[i].Code = code; d.Err() != nil {
			return d.Err()
		}
	}
	return nil
}

func (l *linker) define(functions []form) {
	for _, f := range functions {
		t, body := l.function(f)
		body.Type = l.typeIndex(t)
		l.Funcs = append(l.Funcs, body)
		if name, ok := strings.CutPrefix(f.name(), isExported); ok {
			l.Exports = append(l.Exports, wasm.Export{Name: name, Index: l.funcs[f.name()]})
		}
	}
}

// addSegments places the glue's pointers and strings.
func (l *linker) addSegments() {
	l.Tables[0].Min += uint32(len(l.pointers))
	l.Elements = append(l.Elements, wasm.Element{Offset: constant(int32(l.pointersAt)), Items: l.pointers})

	const activeSegment = 0
	count, n := binary.Uvarint(l.Data)
	head := wasm.Code{activeSegment}.I32(stringsAt).Op(wasm.OpEnd)
	l.Data = slices.Concat(binary.AppendUvarint(nil, count+1), l.Data[n:], binary.AppendUvarint(head, uint64(len(l.strings))), l.strings)
	l.DataCount = new(uint32(count + 1))
}

func constant(v int32) wasm.Const {
	return wasm.Const{Op: wasm.OpI32Const, Immediate: wasm.Code{}.I32(v)[1:]}
}
