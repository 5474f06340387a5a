package wasm

import (
	"encoding/binary"
	"maps"
	"slices"
)

// Code is bytes under construction. Its methods append and return, so that a
// sequence of instructions reads in order.
type Code []byte

// Op appends an opcode and its unsigned immediates.
func (c Code) Op(op Op, immediates ...uint32) Code {
	if op > 0xff {
		c = append(c, byte(op>>8)).u32(uint32(byte(op)))
	} else {
		c = append(c, byte(op))
	}
	for _, v := range immediates {
		c = c.u32(v)
	}
	return c
}

// Open appends a block, loop or if that has no parameters or results.
func (c Code) Open(op Op) Code { return append(c.Op(op), Void) }

// Block appends a block with the signature that has this type index.
func (c Code) Block(typeIndex uint32) Code { return c.Op(OpBlock).signed(int64(typeIndex)) }

// BrTable appends a br_table with these targets, the default last.
func (c Code) BrTable(labels []uint32) Code {
	last := len(labels) - 1
	return list(c.Op(OpBrTable), labels[:last], Code.u32).u32(labels[last])
}

// I32 appends an i32.const.
func (c Code) I32(v int32) Code { return c.Op(OpI32Const).signed(int64(v)) }

// I64 appends an i64.const.
func (c Code) I64(v int64) Code { return c.Op(OpI64Const).signed(v) }

func (c Code) u32(v uint32) Code { return binary.AppendUvarint(c, uint64(v)) }

func (c Code) signed(v int64) Code {
	for v < -0x40 || v >= 0x40 {
		c = append(c, byte(v)|0x80)
		v >>= 7
	}
	return append(c, byte(v)&0x7f)
}

func (c Code) sized(b []byte) Code { return append(c.u32(uint32(len(b))), b...) }

func (c Code) section(id byte, content []byte) Code {
	if content == nil {
		return c
	}
	return append(c, id).sized(content)
}

func list[T any](c Code, items []T, write func(Code, T) Code) Code {
	c = c.u32(uint32(len(items)))
	for _, item := range items {
		c = write(c, item)
	}
	return c
}

func listSection[T any](c Code, id byte, items []T, write func(Code, T) Code) Code {
	if len(items) == 0 {
		return c
	}
	return c.section(id, list(nil, items, write))
}

// Encode writes the module as a binary.
func (m *Module) Encode() []byte {
	c := Code(magic + version)
	c = listSection(c, sectionType, m.Types, Code.funcType)
	c = listSection(c, sectionImport, m.Imports, Code.importedFunc)
	c = listSection(c, sectionFunc, m.Funcs, func(c Code, f Func) Code { return c.u32(f.Type) })
	c = listSection(c, sectionTable, m.Tables, func(c Code, t Table) Code { return append(c, t.Type).limits(t.Limits) })
	if m.Memory != nil {
		c = listSection(c, sectionMemory, []Limits{*m.Memory}, Code.limits)
	}
	c = listSection(c, sectionGlobal, m.Globals, Code.global)
	c = listSection(c, sectionExport, m.Exports, Code.export)
	if m.Start != nil {
		c = c.section(sectionStart, Code{}.u32(*m.Start))
	}
	c = listSection(c, sectionElement, m.Elements, Code.element)
	if m.DataCount != nil {
		c = c.section(sectionDataCount, Code{}.u32(*m.DataCount))
	}
	c = listSection(c, sectionCode, m.Funcs, Code.body)
	c = c.section(sectionData, m.Data)
	if len(m.Names) > 0 {
		names := listSection(Code{}.sized([]byte("name")), subsectionFuncNames, slices.Sorted(maps.Keys(m.Names)),
			func(c Code, index uint32) Code { return c.u32(index).sized([]byte(m.Names[index])) })
		c = c.section(sectionCustom, names)
	}
	return c
}

func (c Code) flag(set bool) Code {
	if set {
		return append(c, 1)
	}
	return append(c, 0)
}

func (c Code) funcType(t FuncType) Code { return append(c, 0x60).sized(t.Params).sized(t.Results) }

func (c Code) importedFunc(i Import) Code {
	return append(c.sized([]byte(i.Module)).sized([]byte(i.Name)), byte(KindFunc)).u32(i.Type)
}

func (c Code) limits(l Limits) Code {
	if c = c.flag(l.HasMax).u32(l.Min); l.HasMax {
		c = c.u32(l.Max)
	}
	return c
}

func (c Code) global(g Global) Code { return append(c, g.Type).flag(g.Mutable).constant(g.Init) }

func (c Code) constant(k Const) Code {
	if c = append(c, byte(k.Op)); k.Op == OpRefFunc {
		c = c.u32(k.Func)
	}
	return append(c, k.Immediate...).Op(OpEnd)
}

func (c Code) export(e Export) Code {
	return append(c.sized([]byte(e.Name)), byte(e.Kind)).u32(e.Index)
}

func (c Code) element(e Element) Code {
	if c = c.u32(e.Flags); e.namesTable() {
		c = c.u32(e.Table)
	}
	if e.active() {
		c = c.constant(e.Offset)
	}
	if e.namesType() {
		c = append(c, e.Type)
	}
	if e.Flags&elemExprs != 0 {
		return list(c, e.Items, Code.constant)
	}
	return list(c, e.Items, func(c Code, k Const) Code { return c.u32(k.Func) })
}

func (c Code) body(f Func) Code {
	locals := list(nil, f.Locals, func(c Code, l Locals) Code { return append(c.u32(l.Count), l.Type) })
	return append(append(c.u32(uint32(len(locals)+len(f.Code))), locals...), f.Code...)
}
