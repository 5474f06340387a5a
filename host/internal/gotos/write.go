package gotos

import "github.com/airlock/airlock/host/internal/wasm"

// writer lays a table out again. A level counts blocks inward from the table's
// loop, which is level 0.
type writer struct {
	*table
	out      wasm.Code
	depth    int   // the level of the innermost open block
	levels   []int // for each arm, where to branch to reach it from here
	usesLoop bool
}

func (t *table) write() []byte {
	w := writer{table: t, levels: make([]int, len(t.arms))}
	w.raw(t.before)
	loopAt := len(w.out)
	w.out = w.out.Open(wasm.OpLoop)

	loops := t.innerLoops()
	firstOf, copyLevel := map[int]int{}, map[int]int{}
	for first, last := range loops {
		firstOf[last] = first
	}
	for arm := len(t.arms) - 1; arm >= 0; arm-- {
		if first, ok := firstOf[arm]; ok {
			copyLevel[first] = w.open(wasm.OpBlock)
		}
		w.levels[arm] = w.open(wasm.OpBlock)
	}
	w.jumpTable()
	for arm := range t.arms {
		w.close()
		w.levels[arm] = copyLevel[arm] // if it has none, through the table
		w.arm(arm)
		if first, ok := firstOf[arm]; ok {
			w.out = w.out.Op(wasm.OpBr, w.label(w.levels[arm+1], 0))
			w.close()
			w.loop(first, arm)
		}
	}
	w.close()
	w.raw(t.after)
	if !w.usesLoop {
		w.out[loopAt] = byte(wasm.OpBlock)
	}
	return w.out
}

func (w *writer) raw(code []wasm.Instr) {
	for _, in := range code {
		w.out = append(w.out, in.Raw...)
	}
}

func (w *writer) open(op wasm.Op) (level int) {
	w.out = w.out.Open(op)
	w.depth++
	return w.depth
}

func (w *writer) close() {
	w.out = w.out.Op(wasm.OpEnd)
	w.depth--
}

// label names a level, for code that is nested this deep within its arm.
func (w *writer) label(level, nested int) uint32 {
	w.usesLoop = w.usesLoop || level == 0
	return uint32(nested + w.depth - level)
}

// jumpTable tests for zero first, which is the pc of every call but a resumed one.
func (w *writer) jumpTable() {
	labels := make([]uint32, len(w.entries))
	for i, arm := range w.entries {
		labels[i] = w.label(w.levels[arm], 0)
	}
	w.out = w.out.Op(wasm.OpLocalGet, w.pc).Op(wasm.OpI32Eqz).Op(wasm.OpBrIf, labels[0])
	w.out = w.out.Op(wasm.OpLocalGet, w.pc).BrTable(labels)
}

// loop writes the arms from first to last again, as a real loop.
func (w *writer) loop(first, last int) {
	w.levels[first] = w.open(wasm.OpLoop)
	for arm := last; arm > first; arm-- {
		w.levels[arm] = w.open(wasm.OpBlock)
	}
	w.arm(first)
	for arm := first + 1; arm <= last; arm++ {
		w.close()
		w.levels[arm] = 0
		w.arm(arm)
	}
	w.close()
	w.levels[first] = 0
}

func (w *writer) arm(arm int) {
	nested := 0
	for at, in := range w.arms[arm] {
		if to, ok := w.target(arm, at, nested); ok {
			w.out = w.out.Op(wasm.OpBr, w.label(w.levels[to], nested))
			continue
		}
		switch in.Op {
		case wasm.OpBr, wasm.OpBrIf:
			w.out = w.out.Op(in.Op, w.relabel(in.Arg, arm, nested))
		case wasm.OpBrTable:
			labels := make([]uint32, len(in.Labels))
			for i, label := range in.Labels {
				labels[i] = w.relabel(label, arm, nested)
			}
			w.out = w.out.BrTable(labels)
		default:
			w.out = append(w.out, in.Raw...)
			nested += nesting(in.Op)
		}
	}
}

// relabel gives the new label for a branch that is not a goto.
func (w *writer) relabel(label uint32, arm, nested int) uint32 {
	switch out := int(label) - nested; {
	case out < 0: // within the arm
		return label
	case out < w.loopLabel(arm): // to a later arm
		return w.label(w.levels[arm+1+out], nested)
	default: // to the loop, or out of it
		return w.label(w.loopLabel(arm)-out, nested)
	}
}
