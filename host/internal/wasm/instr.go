package wasm

import "math"

// Op is an opcode. One with a prefix has that in its high byte.
type Op uint16

// The opcodes that other packages look for or write.
const (
	OpUnreachable   Op = 0x00
	OpNop           Op = 0x01
	OpBlock         Op = 0x02
	OpLoop          Op = 0x03
	OpIf            Op = 0x04
	OpElse          Op = 0x05
	OpEnd           Op = 0x0b
	OpBr            Op = 0x0c
	OpBrIf          Op = 0x0d
	OpBrTable       Op = 0x0e
	OpReturn        Op = 0x0f
	OpCall          Op = 0x10
	OpCallIndirect  Op = 0x11
	OpLocalGet      Op = 0x20
	OpLocalSet      Op = 0x21
	OpGlobalGet     Op = 0x23
	OpGlobalSet     Op = 0x24
	OpTableSet      Op = 0x26
	OpMemoryGrow    Op = 0x40
	OpI32Const      Op = 0x41
	OpI64Const      Op = 0x42
	OpI32Eqz        Op = 0x45
	OpI32GtU        Op = 0x4b
	OpI64LtS        Op = 0x53
	OpI32Add        Op = 0x6a
	OpI32Sub        Op = 0x6b
	OpI32ShrU       Op = 0x76
	OpI64Add        Op = 0x7c
	OpI64Sub        Op = 0x7d
	OpI64Or         Op = 0x84
	OpI64ExtendI32U Op = 0xad
	OpRefFunc       Op = 0xd2
	OpMemoryInit    Op = 0xfc08
	OpDataDrop      Op = 0xfc09
	OpMemoryCopy    Op = 0xfc0a
	OpMemoryFill    Op = 0xfc0b
	OpTableInit     Op = 0xfc0c
	OpElemDrop      Op = 0xfc0d
	OpTableCopy     Op = 0xfc0e
	OpTableGrow     Op = 0xfc0f
	OpTableFill     Op = 0xfc11
)

const (
	opDrop        Op = 0x1a
	opSelect      Op = 0x1b
	opSelectTyped Op = 0x1c
	opLocalTee    Op = 0x22
	opTableGet    Op = 0x25
	opFirstAccess Op = 0x28
	opLastAccess  Op = 0x3e
	opMemorySize  Op = 0x3f
	opF32Const    Op = 0x43
	opF64Const    Op = 0x44
	opFirstMath   Op = 0x45
	opLastMath    Op = 0xc4
	opRefNull     Op = 0xd0
	opRefIsNull   Op = 0xd1
	prefixMisc    Op = 0xfc
	prefixSIMD    Op = 0xfd
	opTableSize   Op = 0xfc10

	simdConst = 0x0c
)

// Instr is one instruction.
type Instr struct {
	Op Op
	// Arg is the label, function, local or global that the instruction names,
	// or the value of an i32.const.
	Arg uint32
	// Labels are the targets of a br_table, the default last.
	Labels []uint32
	// Raw is the whole instruction as it was encoded.
	Raw []byte
}

// Decoder reads a function's instructions. It refuses any opcode outside
// WebAssembly 2.0, and any label, function, type or global that does not
// exist, so that a rewrite which adds some cannot make the index valid.
type Decoder struct {
	reader
	module *Module
	depth  int // open blocks, the function's own included
}

// Decode starts on the code of one of m's functions.
func (m *Module) Decode(f Func) *Decoder {
	return &Decoder{reader: reader{data: f.Code}, module: m, depth: 1}
}

// Err says why Next stopped, unless that was the end of the function.
func (d *Decoder) Err() error { return d.err }

// Next reads an instruction into in, and reports whether there was one.
func (d *Decoder) Next(in *Instr) bool {
	if d.depth == 0 {
		if d.more() {
			d.fail("code after the end of the function")
		}
		return false
	}
	start := d.pos
	*in = Instr{Op: Op(d.byte())}
	d.immediates(in)
	in.Raw = d.data[start:d.pos]
	return d.err == nil
}

func (d *Decoder) immediates(in *Instr) {
	switch op := in.Op; op {
	case OpUnreachable, OpNop, OpElse, OpReturn, opDrop, opSelect, opRefIsNull:
	case OpBlock, OpLoop, OpIf:
		d.blockType()
		d.depth++
	case OpEnd:
		d.depth--
	case OpBr, OpBrIf:
		in.Arg = d.label()
	case OpBrTable:
		in.Labels = append(vector(&d.reader, "branch targets", maxBranches, d.label), d.label())
	case OpCall, OpRefFunc:
		in.Arg = d.index("function", int(d.module.NumFuncs()))
	case OpCallIndirect:
		d.index("type", len(d.module.Types))
		d.table()
	case opSelectTyped:
		vector(&d.reader, "results of a select", 1, d.valueType)
	case OpLocalGet, OpLocalSet, opLocalTee:
		in.Arg = d.u32()
	case OpGlobalGet, OpGlobalSet:
		in.Arg = d.index("global", len(d.module.Globals))
	case opTableGet, OpTableSet:
		d.table()
	case opMemorySize, OpMemoryGrow:
		d.memory()
	case OpI32Const, OpI64Const, opF32Const, opF64Const:
		in.Arg = d.literal(op)
	case opRefNull:
		d.refType()
	case prefixMisc:
		in.Op = d.prefixed(op)
		d.misc(in.Op)
	case prefixSIMD:
		in.Op = d.prefixed(op)
		d.simd(byte(in.Op))
	default:
		if opFirstAccess <= op && op <= opLastAccess {
			d.access()
		} else if op < opFirstMath || op > opLastMath {
			d.unknown(op)
		}
	}
}

func (d *Decoder) unknown(op Op) {
	d.fail("opcode 0x%02x is not in WebAssembly 2.0 (threads, exceptions, tail calls and GC are not supported)", op)
}

// prefixed reads the second part of an opcode. It takes only the shortest
// encoding, since engines disagree about where a padded one ends.
func (d *Decoder) prefixed(prefix Op) Op {
	start := d.pos
	n := d.u32()
	if n > math.MaxUint8 || d.pos-start != 1+int(n>>7) {
		d.unknown(prefix)
	}
	return prefix<<8 | Op(byte(n))
}

func (d *Decoder) label() uint32 { return d.index("label", d.depth) }

func (d *Decoder) table() { d.index("table", len(d.module.Tables)) }

func (d *Decoder) memory() {
	if d.byte() != 0 || d.module.Memory == nil {
		d.fail("an instruction uses a memory that does not exist")
	}
}

// access reads the alignment and offset of a load or store.
func (d *Decoder) access() {
	d.index("alignment", 5)
	d.u32()
}

func (d *Decoder) blockType() {
	if d.more() && d.data[d.pos]&0xc0 == 0x40 { // one byte, and negative: not an index
		if d.data[d.pos] == Void {
			d.byte()
		} else {
			d.valueType()
		}
	} else if i := d.signed(33); i < 0 || i >= int64(len(d.module.Types)) {
		d.fail("type %d does not exist", i)
	}
}

// literal reads the operand of a const instruction, and returns that of an i32.
func (r *reader) literal(op Op) uint32 {
	switch op {
	case OpI32Const:
		return uint32(r.signed(32))
	case OpI64Const:
		r.signed(64)
	case opF32Const:
		r.bytes(4)
	case opF64Const:
		r.bytes(8)
	}
	return 0
}

func (d *Decoder) misc(op Op) {
	switch op {
	case OpMemoryInit:
		d.u32()
		d.memory()
	case OpDataDrop, OpElemDrop:
		d.u32()
	case OpMemoryCopy:
		d.memory()
		d.memory()
	case OpMemoryFill:
		d.memory()
	case OpTableInit:
		d.u32()
		d.table()
	case OpTableCopy:
		d.table()
		d.table()
	case OpTableGrow, opTableSize, OpTableFill:
		d.table()
	default:
		if op > OpMemoryInit { // below it are the saturating conversions
			d.unknown(op)
		}
	}
}

// simdGaps are the numbers that no vector instruction has.
var simdGaps = [256]bool{
	0x9a: true, 0xa2: true, 0xa5: true, 0xa6: true, 0xaf: true, 0xb0: true, 0xb2: true,
	0xb3: true, 0xb4: true, 0xbb: true, 0xc2: true, 0xc5: true, 0xc6: true, 0xcf: true,
	0xd0: true, 0xd2: true, 0xd3: true, 0xd4: true, 0xe2: true, 0xee: true,
}

func (d *Decoder) simd(n byte) {
	switch {
	case n <= 0x0b, n == 0x5c, n == 0x5d: // loads and stores
		d.access()
	case n <= 0x0d: // const, shuffle
		d.bytes(16)
	case 0x15 <= n && n <= 0x22: // one lane
		d.byte()
	case 0x54 <= n && n <= 0x5b: // loads and stores of one lane
		d.access()
		d.byte()
	case simdGaps[n]:
		d.unknown(prefixSIMD<<8 | Op(n))
	}
}
