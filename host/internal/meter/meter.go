// Package meter rewrites a module so that any engine can stop it and reset it.
//
// The rewritten module counts fuel and call depth in globals, and calls the
// host when either runs out and when its memory or a table grows. It exports
// all state that a snapshot must keep, and raises a flag when it changes state
// that a snapshot cannot keep. The original code can reach none of this,
// because package wasm refuses every index that the original does not define.
package meter

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/wasm"
)

// Version names the output of Rewrite in caches. Raise it with any change to
// that output.
const Version = 3

// The imports that a rewritten module gains, all from ImportModule.
const (
	ImportModule = "airlock:meter"
	// Refill is (fuel, stack i64) -> i64. It gets the two counters when one of
	// them is negative, and after a memory.grow. It returns the next slice of fuel.
	Refill = "refill"
	// GrowMemory is (pages i32) -> i32. It returns the pages to really ask for.
	GrowMemory = "grow_memory"
	// GrowTable is (entries i32) -> i32, likewise.
	GrowTable = "grow_table"
)

// The exports that a rewritten module gains.
const (
	exportPrefix = ImportModule + "/"
	// Memory is the linear memory, if there is one.
	Memory = exportPrefix + "memory"
	// Start is the start function, which no longer runs by itself.
	Start = exportPrefix + "start"
	// Fuel is what is left of the current slice.
	Fuel = exportPrefix + "fuel"
	// Stack is what is left of the call stack, in estimated bytes.
	Stack = exportPrefix + "stack"
	// Altered is not zero once a table, a segment, or a global that is not a
	// number has changed.
	Altered = exportPrefix + "altered"
)

// Module is a rewritten module, and what a host needs to know about it.
type Module struct {
	Binary       []byte
	Imports      []Import                 // of the original
	Exports      map[string]wasm.FuncType // functions: those of the original, and Start
	Globals      []string                 // the export names of its mutable numbers
	MemoryPages  int64                    // at instantiation
	TableEntries int64                    // at instantiation, in all tables
	Elements     int64                    // in all element segments
}

// Import is a function that a module needs.
type Import struct {
	Module, Name string
	Type         wasm.FuncType
}

// Rewrite meters a binary. It does not check types: the result is valid if the
// original was.
func Rewrite(binary []byte) (*Module, error) {
	m, err := wasm.Parse(binary)
	if err != nil {
		return nil, err
	}
	out, err := describe(m)
	if err != nil {
		return nil, err
	}
	r := newRewriter(m)
	funcs := make([]wasm.Func, len(m.Funcs))
	for i, f := range m.Funcs {
		if funcs[i], err = r.function(f); err != nil {
			return nil, fmt.Errorf("function %d: %w", len(m.Imports)+i, err)
		}
	}
	if err := r.checkReferences(); err != nil {
		return nil, err
	}
	r.renumber()
	out.Globals = r.exportState()
	r.addRuntime(funcs)
	r.addReferences()
	out.Binary = m.Encode()
	return out, nil
}

func describe(m *wasm.Module) (*Module, error) {
	out := &Module{Exports: map[string]wasm.FuncType{}}
	for _, i := range m.Imports {
		if i.Module == ImportModule {
			return nil, fmt.Errorf("it imports %q from %q, which is reserved for the host", i.Name, i.Module)
		}
		out.Imports = append(out.Imports, Import{i.Module, i.Name, m.Types[i.Type]})
	}
	for _, e := range m.Exports {
		if Reserved(e.Name) {
			return nil, fmt.Errorf("it exports %q, a name that is reserved for the host", e.Name)
		}
		if e.Kind == wasm.KindFunc {
			out.Exports[e.Name] = m.FuncType(e.Index)
		}
	}
	if m.Start != nil {
		if out.Exports[Start] = m.FuncType(*m.Start); !out.Exports[Start].Equal(wasm.FuncType{}) {
			return nil, fmt.Errorf("its start function has the type %v", out.Exports[Start])
		}
	}
	if m.Memory != nil {
		out.MemoryPages = int64(m.Memory.Min)
	}
	for _, t := range m.Tables {
		out.TableEntries += int64(t.Min)
	}
	for _, e := range m.Elements {
		out.Elements += int64(len(e.Items))
	}
	return out, nil
}

// Reserved reports whether an export is one that Rewrite adds.
func Reserved(export string) bool { return strings.HasPrefix(export, exportPrefix) }

// rewriter knows where the additions to a module go: imports after its
// imports, which moves its own functions up, and all else at the end.
type rewriter struct {
	module               *wasm.Module
	types                []wasm.FuncType   // to add
	typeIndex            map[string]uint32 // of those
	imports, helpers     uint32            // first function indices
	fuel, stack, altered uint32            // global indices
	referenced           []uint32          // the functions that code takes a reference to
	references           map[uint32]uint32 // the global for each of those
}

func newRewriter(m *wasm.Module) *rewriter {
	globals := uint32(len(m.Globals))
	return &rewriter{
		module:     m,
		typeIndex:  map[string]uint32{},
		references: map[uint32]uint32{},
		imports:    uint32(len(m.Imports)),
		helpers:    m.NumFuncs() + numImports,
		fuel:       globals, stack: globals + 1, altered: globals + 2,
	}
}

// moved gives the new index of one of the module's functions.
func (r *rewriter) moved(index uint32) uint32 {
	if index < r.imports {
		return index
	}
	return index + numImports
}

func (r *rewriter) addType(t wasm.FuncType) uint32 {
	key := string(t.Params) + ">" + string(t.Results)
	index, ok := r.typeIndex[key]
	if !ok {
		index = uint32(len(r.module.Types) + len(r.types))
		r.types, r.typeIndex[key] = append(r.types, t), index
	}
	return index
}

// eachFuncIndex visits the function indices in globals, segments and exports.
func (r *rewriter) eachFuncIndex(visit func(*uint32)) {
	m := r.module
	visitConst := func(c *wasm.Const) {
		if c.Op == wasm.OpRefFunc {
			visit(&c.Func)
		}
	}
	for i := range m.Globals {
		visitConst(&m.Globals[i].Init)
	}
	for _, e := range m.Elements {
		for i := range e.Items {
			visitConst(&e.Items[i])
		}
	}
	for i, e := range m.Exports {
		if e.Kind == wasm.KindFunc {
			visit(&m.Exports[i].Index)
		}
	}
}

// renumber updates the function indices outside of code.
func (r *rewriter) renumber() {
	m := r.module
	r.eachFuncIndex(func(index *uint32) { *index = r.moved(*index) })
	names := make(map[uint32]string, len(m.Names))
	for index, name := range m.Names {
		names[r.moved(index)] = name
	}
	m.Names = names
}

// exportState exports the memory, the start function and the mutable numbers,
// and returns the names of the last.
func (r *rewriter) exportState() (globals []string) {
	m := r.module
	if m.Memory != nil {
		r.export(Memory, wasm.KindMemory, 0)
	}
	if m.Start != nil {
		r.export(Start, wasm.KindFunc, r.moved(*m.Start))
		m.Start = nil
	}
	for i, g := range m.Globals {
		if g.Mutable && isNumber(g.Type) {
			name := exportPrefix + strconv.Itoa(i)
			r.export(name, wasm.KindGlobal, uint32(i))
			globals = append(globals, name)
		}
	}
	return globals
}

func (r *rewriter) export(name string, kind wasm.Kind, index uint32) {
	r.module.Exports = append(r.module.Exports, wasm.Export{Name: name, Kind: kind, Index: index})
}

func isNumber(t wasm.Type) bool {
	return t == wasm.I32 || t == wasm.I64 || t == wasm.F32 || t == wasm.F64
}
