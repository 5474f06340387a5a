// Package gotos gives code that Go compiled its branches and loops back.
//
// Go turns a function into one loop that starts with a jump table, with an arm
// for each basic block,
//
//	loop  block block block  local.get pc  br_table 0 1 2  end ARM0 end ARM1 end ARM2  end
//
// and turns every goto into a trip through that table:
//
//	i32.const n  local.set pc  br loop
//
// That costs an indirect jump and a fuel check, and hides the real loops from
// the engine's register allocator. This package makes a forward goto a plain
// branch, and follows each small inner loop with a copy of it that is a real
// loop; the original stays, because a goroutine may resume in any arm.
//
// It runs before the meter, so the limits never depend on it.
package gotos

import "github.com/airlock/airlock/host/internal/wasm"

const (
	maxCode = 1 << 20 // bytes of a function that is worth decoding whole
	maxLoop = 400     // instructions of a loop that is worth copying
)

// Straighten returns code that does just what f's does. If f has another shape,
// or is malformed, that is f's own code.
func Straighten(m *wasm.Module, f wasm.Func) []byte {
	if len(f.Code) > maxCode {
		return f.Code
	}
	code := make([]wasm.Instr, 0, len(f.Code)/2)
	d := m.Decode(f)
	for in := new(wasm.Instr); d.Next(in); {
		code = append(code, *in)
	}
	if d.Err() != nil {
		return f.Code
	}
	for i := range code {
		if code[i].Op == wasm.OpLoop {
			if t, ok := match(code, i); ok {
				return t.write()
			}
			break
		}
	}
	return f.Code
}

// table is a function of Go's shape.
type table struct {
	before, after []wasm.Instr // the loop
	pc            uint32
	entries       []uint32 // arm numbers, the default last
	arms          [][]wasm.Instr
}

func isVoid(in wasm.Instr, op wasm.Op) bool {
	return in.Op == op && len(in.Raw) == 2 && in.Raw[1] == wasm.Void
}

func match(code []wasm.Instr, loop int) (*table, bool) {
	at := loop + 1
	for isVoid(code[at], wasm.OpBlock) {
		at++
	}
	arms := at - loop - 1
	if arms == 0 || !isVoid(code[loop], wasm.OpLoop) ||
		code[at].Op != wasm.OpLocalGet || code[at+1].Op != wasm.OpBrTable || code[at+2].Op != wasm.OpEnd {
		return nil, false
	}
	t := &table{before: code[:loop], pc: code[at].Arg, entries: code[at+1].Labels, after: code[at+3:]}
	for _, arm := range t.entries {
		if arm >= uint32(arms) {
			return nil, false
		}
	}
	for range arms {
		end := 0
		for depth := 0; depth > 0 || t.after[end].Op != wasm.OpEnd; end++ {
			depth += nesting(t.after[end].Op)
		}
		t.arms, t.after = append(t.arms, t.after[:end]), t.after[end+1:]
	}
	return t, true
}

func nesting(op wasm.Op) int {
	switch op {
	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf:
		return 1
	case wasm.OpEnd:
		return -1
	}
	return 0
}

// loopLabel is the label of the table's loop, for code at the top of an arm.
func (t *table) loopLabel(arm int) int { return len(t.arms) - 1 - arm }

// target gives the arm that an instruction goes to, if it ends a goto. depth is
// its nesting within its arm.
func (t *table) target(arm, at, depth int) (int, bool) {
	code := t.arms[arm]
	if at < 2 || code[at].Op != wasm.OpBr || int(code[at].Arg) != depth+t.loopLabel(arm) ||
		code[at-1].Op != wasm.OpLocalSet || code[at-1].Arg != t.pc || code[at-2].Op != wasm.OpI32Const {
		return 0, false
	}
	return int(t.entries[min(code[at-2].Arg, uint32(len(t.entries)-1))]), true
}

// innerLoops picks the loops to copy, none overlapping. It maps the first arm
// of each to its last.
func (t *table) innerLoops() map[int]int {
	last := map[int]int{}               // the last arm that goes back to each
	start := make([]int, len(t.arms)+1) // the instructions before each
	for arm, code := range t.arms {
		start[arm+1] = start[arm] + len(code) + 1
		depth := 0
		for at, in := range code {
			if to, ok := t.target(arm, at, depth); ok && to <= arm {
				last[to] = arm
			}
			depth += nesting(in.Op)
		}
	}
	loops := map[int]int{}
	taken := len(t.arms) - 1 // a copy must have an arm to fall into
	for first := taken; first >= 0; first-- {
		if end, ok := last[first]; ok && end < taken && start[end+1]-start[first] <= maxLoop {
			loops[first], taken = end, first
		}
	}
	return loops
}
