package meter

import (
	"slices"

	"github.com/airlock/airlock/host/internal/wasm"
)

// dispatch shortens the jumps of code that Go compiled.
//
// Go turns a function into one loop that starts with a jump table,
//
//	loop  block ... block  local.get pc  br_table ...
//
// and every goto into a trip through that table:
//
//	i32.const n  local.set pc  br loop
//
// When entry n of the table is a block that is still open, a branch straight to
// it does the same, without the indirect jump and the check at the loop's head.
// That covers every forward goto. It can never go backward, so each cycle still
// passes a check.
type dispatch struct {
	last, beforeLast wasm.Instr
	opening          int // the level of a loop that has held only blocks so far, or 0

	// Of the latest table:
	loop   int      // the level of its loop, or 0
	pc     uint32   // the local that it reads
	labels []uint32 // its entries
	blocks []int    // the blocks open at it, from its loop inward
}

// see follows each instruction in turn. open lists the blocks around it.
func (d *dispatch) see(in *wasm.Instr, open []int) {
	afterGet := d.last.Op == wasm.OpLocalGet
	void := len(in.Raw) == 2 && in.Raw[1] == wasm.Void
	switch {
	case in.Op == wasm.OpLoop && void:
		d.opening = len(open)
	case !afterGet && (in.Op == wasm.OpBlock && void || in.Op == wasm.OpLocalGet):
	case afterGet && in.Op == wasm.OpBrTable && d.opening != 0:
		d.loop, d.pc, d.labels, d.blocks = d.opening, d.last.Arg, in.Labels, slices.Clone(open[d.opening:])
		d.opening = 0
	default:
		d.opening = 0
	}
	d.beforeLast, d.last = d.last, *in
}

// shortcut gives the label that the coming br should take.
func (d *dispatch) shortcut(label uint32, open []int) uint32 {
	innermost := len(open) - 1
	setsPC := d.beforeLast.Op == wasm.OpI32Const && d.last.Op == wasm.OpLocalSet && d.last.Arg == d.pc
	if !setsPC || d.loop == 0 || innermost-int(label) != d.loop {
		return label
	}
	entry := d.labels[min(d.beforeLast.Arg, uint32(len(d.labels)-1))]
	target := len(d.blocks) - 1 - int(entry)
	if level := d.loop + target; target > 0 && level <= innermost && open[level] == d.blocks[target] {
		return uint32(innermost - level)
	}
	return label
}
