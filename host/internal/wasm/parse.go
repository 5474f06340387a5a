package wasm

import (
	"bytes"
	"errors"
	"math"
	"slices"
)

// Sizes past which a module is refused. They bound what an engine allocates on
// the word of a few bytes, and lie well above what compilers produce.
const (
	maxTypes       = 100_000
	maxImports     = 10_000
	maxFuncs       = 500_000
	maxTables      = 100
	maxGlobals     = 100_000
	maxExports     = 100_000
	maxSegments    = 200_000
	maxItems       = 2_000_000 // in all element segments
	maxName        = 100_000
	maxArity       = 1_000
	maxLocals      = 50_000
	maxTotalLocals = 10_000_000
	maxCode        = 8 << 20 // of one function
	maxBranches    = 65_536  // of one br_table
)

var sectionOrder = []byte{
	sectionType, sectionImport, sectionFunc, sectionTable, sectionMemory, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

// Parse decodes a binary, all but its functions' instructions. Every index in
// the result exists.
func Parse(binary []byte) (*Module, error) {
	if err := checkHeader(binary); err != nil {
		return nil, err
	}
	p := parser{reader: reader{data: binary, pos: len(magic + version)}}
	for ahead := sectionOrder; p.more(); {
		id := p.byte()
		switch i := slices.Index(ahead, id); {
		case i >= 0:
			ahead = ahead[i+1:]
		case id == sectionTag:
			p.fail("exception handling is not supported")
		case id != sectionCustom:
			p.fail("section %d is unknown, repeated or out of order", id)
		}
		p.within(func() { p.section(id) })
	}
	if len(p.Funcs) > 0 && p.Funcs[0].Code == nil {
		p.truncated()
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.Module, nil
}

func checkHeader(binary []byte) error {
	rest, isWasm := bytes.CutPrefix(binary, []byte(magic))
	switch {
	case len(binary) == 0:
		return errors.New("the file is empty")
	case bytes.HasPrefix(bytes.TrimSpace(binary), []byte("(module")):
		return errors.New("this is WebAssembly text: assemble it to a binary first")
	case !isWasm:
		return errors.New("this is not a WebAssembly binary")
	case len(rest) >= 4 && rest[2] == 1:
		return errors.New("this is a component-model binary (WASI preview 2); Airlock runs core modules, so build for wasip1")
	case !bytes.HasPrefix(rest, []byte(version)):
		return errors.New("the header is truncated, or of an unknown WebAssembly version")
	}
	return nil
}

type parser struct {
	reader
	Module
	locals, items uint64 // so far
}

func (p *parser) section(id byte) {
	r := &p.reader
	switch id {
	case sectionCustom:
		p.custom()
	case sectionType:
		p.Types = vector(r, "types", maxTypes, p.funcType)
	case sectionImport:
		p.Imports = vector(r, "imports", maxImports, p.importedFunc)
	case sectionFunc:
		p.Funcs = vector(r, "functions", maxFuncs, func() Func { return Func{Type: p.index("type", len(p.Types))} })
	case sectionTable:
		p.Tables = vector(r, "tables", maxTables, func() Table { return Table{p.refType(), p.limits()} })
	case sectionMemory:
		if memories := vector(r, "memories", 1, p.limits); len(memories) == 1 {
			p.Memory = &memories[0]
		}
	case sectionGlobal:
		p.Globals = vector(r, "globals", maxGlobals, p.global)
	case sectionExport:
		p.Exports = vector(r, "exports", maxExports, p.export)
	case sectionStart:
		p.Start = new(p.funcIndex())
	case sectionElement:
		p.Elements = vector(r, "element segments", maxSegments, p.element)
	case sectionDataCount:
		p.DataCount = new(p.u32())
	case sectionCode:
		p.code()
	case sectionData:
		start := p.pos
		vector(r, "data segments", maxSegments, p.dataSegment)
		p.Data = p.data[start:p.pos]
	}
}

func (p *parser) funcIndex() uint32 { return p.index("function", int(p.NumFuncs())) }

func (p *parser) funcType() FuncType {
	if form := p.byte(); form != 0x60 {
		p.fail("type form 0x%02x is not in WebAssembly 2.0", form)
	}
	return FuncType{
		Params:  vector(&p.reader, "parameters", maxArity, p.valueType),
		Results: vector(&p.reader, "results", maxArity, p.valueType),
	}
}

func (p *parser) importedFunc() Import {
	module, name := p.name(), p.name()
	if Kind(p.byte()) != KindFunc {
		p.fail("import %q of %q is not a function, and the host provides only functions", name, module)
	}
	return Import{module, name, p.index("type", len(p.Types))}
}

func (p *parser) limits() Limits {
	flags := p.byte()
	if flags > 1 {
		p.fail("shared and 64-bit memories and tables are not supported")
	}
	l := Limits{Min: p.u32(), HasMax: flags == 1}
	if l.HasMax {
		l.Max = p.u32()
	}
	return l
}

func (p *parser) global() Global {
	t, mutability := p.valueType(), p.byte()
	if mutability > 1 {
		p.fail("a global has unknown flags")
	}
	return Global{t, mutability == 1, p.constant()}
}

// constant has no case for global.get, which may name only an imported global.
func (p *parser) constant() Const {
	c := Const{Op: Op(p.byte())}
	start := p.pos
	switch c.Op {
	case OpRefFunc:
		c.Func = p.funcIndex()
		start = p.pos
	case opRefNull:
		p.refType()
	case OpI32Const, OpI64Const, opF32Const, opF64Const:
		p.literal(c.Op)
	case prefixSIMD:
		if p.u32() != simdConst {
			p.fail("an initial value is not a constant")
		}
		p.bytes(16)
	default:
		p.fail("an initial value is not a constant")
	}
	c.Immediate = p.data[start:p.pos]
	if Op(p.byte()) != OpEnd {
		p.fail("an initial value is not a single constant")
	}
	return c
}

func (p *parser) export() Export {
	e := Export{Name: p.name(), Kind: Kind(p.byte())}
	switch {
	case e.Kind == KindFunc:
		e.Index = p.funcIndex()
	case e.Kind == KindTable:
		e.Index = p.index("table", len(p.Tables))
	case e.Kind == KindGlobal:
		e.Index = p.index("global", len(p.Globals))
	case e.Kind == KindMemory && p.Memory != nil:
		e.Index = p.index("memory", 1)
	default:
		p.fail("export %q names nothing", e.Name)
	}
	return e
}

func (p *parser) element() Element {
	e := Element{Flags: p.index("element segment form", 8)}
	if e.namesTable() {
		e.Table = p.index("table", len(p.Tables))
	}
	if e.active() {
		e.Offset = p.constant()
	}
	item := p.constant
	if e.Flags&elemExprs == 0 {
		item = func() Const { return Const{Op: OpRefFunc, Func: p.funcIndex()} }
		if e.namesType() && p.byte() != 0 {
			p.fail("an element segment has an unknown kind")
		}
	} else if e.namesType() {
		e.Type = p.refType()
	}
	e.Items = vector(&p.reader, "table entries", maxItems, item)
	if p.items += uint64(len(e.Items)); p.items > maxItems {
		p.fail("%d table entries: the limit is %d", p.items, maxItems)
	}
	if p.err == nil && e.active() && len(p.Tables) > 0 { // wazero would skip such a segment
		offset := reader{data: e.Offset.Immediate}
		if uint64(offset.literal(e.Offset.Op))+uint64(len(e.Items)) > uint64(p.Tables[e.Table].Min) {
			p.fail("an element segment does not fit its table")
		}
	}
	return e
}

func (p *parser) code() {
	if n := p.u32(); int64(n) != int64(len(p.Funcs)) {
		p.fail("%d functions are declared, but %d have code", len(p.Funcs), n)
	}
	for i := 0; i < len(p.Funcs) && p.err == nil; i++ {
		p.within(func() { p.body(&p.Funcs[i]) })
	}
}

func (p *parser) body(f *Func) {
	before := p.locals
	f.Locals = vector(&p.reader, "locals", maxLocals, func() Locals {
		l := Locals{p.u32(), p.valueType()}
		p.locals += uint64(l.Count)
		return l
	})
	if p.locals-before > maxLocals || p.locals > maxTotalLocals {
		p.fail("too many locals: the limit is %d a function and %d a module", maxLocals, maxTotalLocals)
	}
	if f.Code = p.rest(); len(f.Code) > maxCode {
		p.fail("a function of %d bytes: the limit is %d", len(f.Code), maxCode)
	}
}

func (p *parser) dataSegment() struct{} {
	const passive, explicit = 1, 2
	form := p.index("data segment form", 3)
	if form == explicit {
		p.index("memory", 1)
	}
	if form != passive {
		p.constant()
	}
	p.bytes(p.u32())
	return struct{}{}
}

// custom keeps the names of functions, for stack traces. Damaged names do not
// make a module invalid, so they are just dropped.
func (p *parser) custom() {
	name := p.name()
	r := reader{data: p.rest()}
	names := map[uint32]string{}
	for name == "name" && r.more() {
		if r.byte() != subsectionFuncNames {
			r.bytes(r.u32())
			continue
		}
		r.within(func() {
			for n := r.count("names", math.MaxUint32); n > 0 && r.err == nil; n-- {
				index := r.index("function", int(p.NumFuncs()))
				names[index] = r.name()
			}
		})
	}
	if r.err == nil && len(names) > 0 {
		p.Names = names
	}
}
