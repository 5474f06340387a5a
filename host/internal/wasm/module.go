// Package wasm reads and writes WebAssembly 2.0 binaries.
//
// It checks structure and sizes, and leaves type checking to the engine. It
// reads only the modules that Airlock can run: those that import nothing but
// functions and have at most one memory, which is neither shared nor 64-bit.
package wasm

import "strings"

// PageSize is the unit in which a memory grows.
const PageSize = 64 << 10

// Module is a decoded binary. Its byte slices point into that binary.
type Module struct {
	Types     []FuncType
	Imports   []Import
	Funcs     []Func // numbered after the imports
	Tables    []Table
	Memory    *Limits
	Globals   []Global
	Exports   []Export
	Start     *uint32
	Elements  []Element
	DataCount *uint32
	Data      []byte            // the data section, checked but not decoded
	Names     map[uint32]string // of functions; other custom sections are dropped
}

// Type is a value type, as it is encoded.
type Type = byte

// The value types, and the block type of a block without results.
const (
	I32       Type = 0x7f
	I64       Type = 0x7e
	F32       Type = 0x7d
	F64       Type = 0x7c
	V128      Type = 0x7b
	FuncRef   Type = 0x70
	ExternRef Type = 0x6f
	Void      Type = 0x40
)

var typeNames = map[Type]string{
	I32: "i32", I64: "i64", F32: "f32", F64: "f64", V128: "v128", FuncRef: "funcref", ExternRef: "externref",
}

// FuncType is a function's signature.
type FuncType struct{ Params, Results []Type }

// Equal reports whether the signatures are the same.
func (t FuncType) Equal(u FuncType) bool {
	return string(t.Params) == string(u.Params) && string(t.Results) == string(u.Results)
}

func (t FuncType) String() string {
	list := func(types []Type) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = typeNames[t]
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(t.Params) + " -> " + list(t.Results)
}

// Import is an imported function.
type Import struct {
	Module, Name string
	Type         uint32
}

// Func is a function that the module defines.
type Func struct {
	Type   uint32
	Locals []Locals
	Code   []byte // with its final end; see Decoder
}

// Locals declares Count locals of one type.
type Locals struct {
	Count uint32
	Type  Type
}

// Limits are the sizes of a memory in pages, or of a table in entries.
type Limits struct {
	Min, Max uint32
	HasMax   bool
}

// Table is a table that the module defines.
type Table struct {
	Type Type
	Limits
}

// Global is a global that the module defines.
type Global struct {
	Type    Type
	Mutable bool
	Init    Const
}

// Const is a constant expression: one instruction, without the final end.
type Const struct {
	Op        Op
	Func      uint32 // the function of a ref.func
	Immediate []byte // what follows any other opcode
}

// Kind is the sort of thing that an export names.
type Kind byte

// The kinds of export.
const (
	KindFunc Kind = iota
	KindTable
	KindMemory
	KindGlobal
)

// Export gives a name to a function, table, memory or global.
type Export struct {
	Name  string
	Kind  Kind
	Index uint32
}

// Element is an element segment. Flags say which of the other fields it uses.
type Element struct {
	Flags  uint32
	Table  uint32
	Offset Const
	Type   byte
	Items  []Const
}

const (
	elemInactive = 1 << iota // passive or declarative
	elemExplicit             // names its table if active, else is declarative
	elemExprs                // items are expressions, not function indices
)

func (e Element) active() bool     { return e.Flags&elemInactive == 0 }
func (e Element) namesTable() bool { return e.active() && e.Flags&elemExplicit != 0 }
func (e Element) namesType() bool  { return e.Flags&(elemInactive|elemExplicit) != 0 }

// NumFuncs is the size of the function index space.
func (m *Module) NumFuncs() uint32 { return uint32(len(m.Imports) + len(m.Funcs)) }

// FuncType gives the signature of the function with this index.
func (m *Module) FuncType(index uint32) FuncType {
	if imports := uint32(len(m.Imports)); index >= imports {
		return m.Types[m.Funcs[index-imports].Type]
	}
	return m.Types[m.Imports[index].Type]
}

const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunc
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag

	subsectionFuncNames = 1
)

const (
	magic   = "\x00asm"
	version = "\x01\x00\x00\x00"
)
