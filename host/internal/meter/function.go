package meter

import (
	"github.com/airlock/airlock/host/internal/gotos"
	"github.com/airlock/airlock/host/internal/wasm"
)

const (
	// smallLeaf is the cost up to which a function that calls nothing goes
	// without a check on entry. Its callers' checks bound how often it runs.
	smallLeaf = 32
	// maxUnchecked is the cost of the longest way through a function that passes
	// no check.
	maxUnchecked = 4096

	// The estimate of a native frame, in bytes.
	frameBase, framePerLocal = 64, 8
)

// body rewrites one function. It collects a straight-line run of instructions,
// and at the run's end writes it out behind a charge for all of it.
type body struct {
	*rewriter
	out, run wasm.Code
	cost     int64 // of the run
	total    int64 // of all runs
	checked  bool  // the run starts with a check
	calls    bool  // the function is not a leaf
	// unchecked is the cost since the last check, by the longest way to here.
	unchecked int64
	// blocks has, for each open block and first the function's own, the most
	// that is unchecked at any jump to its end or its else.
	blocks []int64
}

// function meters f. Fuel is checked on entry, at its loop heads and within long
// code; if it makes calls, also on exit, or deep recursion could run unchecked
// as it unwinds.
func (r *rewriter) function(f wasm.Func) (wasm.Func, error) {
	f.Code = gotos.Straighten(r.module, f)
	b := body{rewriter: r, out: make(wasm.Code, 0, 2*len(f.Code)), blocks: []int64{0}}
	d := r.module.Decode(f)
	for in := new(wasm.Instr); d.Next(in); {
		b.instruction(in)
	}
	if err := d.Err(); err != nil {
		return f, err
	}

	// The original code becomes a block, which its final end closes and its
	// returns leave, so that there is one way out.
	t := r.module.Types[f.Type]
	results := r.addType(wasm.FuncType{Results: t.Results})
	var enter, exit wasm.Code
	if b.calls {
		frame := frameSize(t, f)
		enter, exit = r.checkBoth(add(nil, r.stack, -frame)), r.check(add(nil, r.stack, frame))
	} else if b.total > smallLeaf {
		enter = r.check(nil)
	}
	f.Code = append(append(enter.Block(results), b.out...), exit.Op(wasm.OpEnd)...)
	return f, nil
}

func frameSize(t wasm.FuncType, f wasm.Func) int64 {
	locals := int64(len(t.Params))
	for _, l := range f.Locals {
		locals += int64(l.Count)
	}
	return frameBase + framePerLocal*locals
}

func (b *body) instruction(in *wasm.Instr) {
	if b.unchecked > maxUnchecked {
		b.startCheckedRun()
	}
	b.write(in)
	switch in.Op {
	case wasm.OpNop:
	case wasm.OpBlock:
		b.blocks = append(b.blocks, 0)
	case wasm.OpLoop:
		b.blocks = append(b.blocks, 0)
		b.startCheckedRun()
	case wasm.OpIf:
		b.count()
		b.blocks = append(b.blocks, b.unchecked)
		b.endRun()
	case wasm.OpElse:
		b.jump(0)
		b.unchecked = *b.block(0)
		b.endRun()
	case wasm.OpEnd:
		b.unchecked, b.blocks = max(b.unchecked, *b.block(0)), b.blocks[:len(b.blocks)-1]
		b.endRun()
	case wasm.OpBr, wasm.OpBrIf:
		b.count()
		b.jump(in.Arg)
		b.endRun()
	case wasm.OpBrTable, wasm.OpReturn, wasm.OpUnreachable:
		b.count()
		b.jump(in.Labels...)
		b.endRun()
	case wasm.OpCall, wasm.OpCallIndirect:
		b.count()
		b.calls, b.unchecked = true, b.unchecked+smallLeaf
	default:
		b.count()
	}
}

func (b *body) count() { b.cost, b.unchecked = b.cost+1, b.unchecked+1 }

func (b *body) block(label uint32) *int64 { return &b.blocks[len(b.blocks)-1-int(label)] }

func (b *body) jump(labels ...uint32) {
	for _, label := range labels {
		*b.block(label) = max(*b.block(label), b.unchecked)
	}
}

func (b *body) startCheckedRun() {
	b.endRun()
	b.checked, b.unchecked = true, 0
}

func (b *body) endRun() {
	if b.cost > 0 {
		b.out = add(b.out, b.fuel, -b.cost)
	}
	if b.checked {
		b.out = b.check(b.out)
	}
	b.out = append(b.out, b.run...)
	b.total += b.cost
	b.run, b.cost, b.checked = b.run[:0], 0, false
}

// write appends the instruction to the run, in its new form if it has one.
func (b *body) write(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpCall:
		b.call(b.moved(in.Arg))
	case wasm.OpRefFunc:
		b.run = b.run.Op(wasm.OpGlobalGet, b.reference(in.Arg))
	case wasm.OpMemoryGrow:
		b.call(b.imports + importGrowMemory)
		b.run = append(b.run, in.Raw...)
		b.call(b.helpers + helperRefill) // a larger memory may get shorter slices
	case wasm.OpReturn:
		b.run = b.run.Op(wasm.OpBr, uint32(len(b.blocks)-1))
	case wasm.OpMemoryFill:
		b.call(b.helpers + helperFill)
	case wasm.OpMemoryCopy:
		b.call(b.helpers + helperCopy)
	default:
		b.guard(in)
		b.run = append(b.run, in.Raw...)
	}
}

// guard appends what must happen before the instruction. Each function that it
// calls takes the length on top of the operand stack and puts one back.
func (b *body) guard(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpMemoryInit:
		b.call(b.helpers + helperChargeBytes)
	case wasm.OpTableGrow:
		b.call(b.imports + importGrowTable)
		b.markAltered()
	case wasm.OpTableFill, wasm.OpTableCopy, wasm.OpTableInit:
		b.call(b.helpers + helperChargeEntries)
		b.markAltered()
	case wasm.OpTableSet, wasm.OpElemDrop, wasm.OpDataDrop:
		b.markAltered()
	case wasm.OpGlobalSet:
		if !isNumber(b.module.Globals[in.Arg].Type) {
			b.markAltered()
		}
	}
}

func (b *body) call(index uint32) { b.run = b.run.Op(wasm.OpCall, index) }

func (b *body) markAltered() { b.run = b.run.I64(1).Op(wasm.OpGlobalSet, b.altered) }
