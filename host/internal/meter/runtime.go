package meter

import "github.com/airlock/airlock/host/internal/wasm"

// The added imports, in order.
const (
	importRefill = iota
	importGrowMemory
	importGrowTable
	numImports
)

// The added functions, in order. The last two exist only if a memory does.
const (
	helperRefill = iota
	helperChargeBytes
	helperChargeEntries
	helperFill
	helperCopy
)

// counters are the first of the added globals, in order.
var counters = []string{Fuel, Stack, Altered}

// BytesPerFuel is how many bytes a bulk operation or the host moves for a unit.
const BytesPerFuel = 1 << bytesPerFuelLog

const bytesPerFuelLog = 3

// chunk is the most that a memory.fill or memory.copy does between checks.
const chunk = 256 << 10

// addRuntime replaces the module's functions with their metered forms, and
// adds all that those refer to.
func (r *rewriter) addRuntime(funcs []wasm.Func) {
	const i32, i64 = wasm.I32, wasm.I64
	m := r.module
	filter := r.addType(wasm.FuncType{Params: []wasm.Type{i32}, Results: []wasm.Type{i32}})
	refill := r.addType(wasm.FuncType{Params: []wasm.Type{i64, i64}, Results: []wasm.Type{i64}})
	m.Imports = append(m.Imports,
		wasm.Import{Module: ImportModule, Name: Refill, Type: refill},
		wasm.Import{Module: ImportModule, Name: GrowMemory, Type: filter},
		wasm.Import{Module: ImportModule, Name: GrowTable, Type: filter})

	m.Funcs = funcs
	m.Funcs = append(m.Funcs,
		wasm.Func{Type: r.addType(wasm.FuncType{}), Code: r.refillBody()},
		wasm.Func{Type: filter, Code: r.chargeBody(bytesPerFuelLog)},
		wasm.Func{Type: filter, Code: r.chargeBody(0)})
	if m.Memory != nil {
		bulk := r.addType(wasm.FuncType{Params: []wasm.Type{i32, i32, i32}})
		m.Funcs = append(m.Funcs, wasm.Func{Type: bulk, Code: r.fillBody()}, wasm.Func{Type: bulk, Code: r.copyBody()})
	}
	m.Types = append(m.Types, r.types...)

	for _, name := range counters {
		r.export(name, wasm.KindGlobal, uint32(len(m.Globals)))
		m.Globals = append(m.Globals, wasm.Global{Type: i64, Mutable: true, Init: wasm.Const{Op: wasm.OpI64Const, Immediate: []byte{0}}})
	}
}

// add appends code that adds n to a counter.
func add(c wasm.Code, global uint32, n int64) wasm.Code {
	return c.Op(wasm.OpGlobalGet, global).I64(n).Op(wasm.OpI64Add).Op(wasm.OpGlobalSet, global)
}

// check appends code that calls the host if the fuel has run out.
func (r *rewriter) check(c wasm.Code) wasm.Code {
	return r.refillIfNegative(c.Op(wasm.OpGlobalGet, r.fuel))
}

// checkBoth is check for the fuel and the stack, in a single branch.
func (r *rewriter) checkBoth(c wasm.Code) wasm.Code {
	return r.refillIfNegative(c.Op(wasm.OpGlobalGet, r.fuel).Op(wasm.OpGlobalGet, r.stack).Op(wasm.OpI64Or))
}

func (r *rewriter) refillIfNegative(c wasm.Code) wasm.Code {
	return c.I64(0).Op(wasm.OpI64LtS).Open(wasm.OpIf).Op(wasm.OpCall, r.helpers+helperRefill).Op(wasm.OpEnd)
}

func (r *rewriter) refillBody() wasm.Code {
	return wasm.Code{}.Op(wasm.OpGlobalGet, r.fuel).Op(wasm.OpGlobalGet, r.stack).
		Op(wasm.OpCall, r.imports+importRefill).Op(wasm.OpGlobalSet, r.fuel).Op(wasm.OpEnd)
}

// chargeLength appends code that charges for the length in a local, and checks.
func (r *rewriter) chargeLength(c wasm.Code, local uint32, shift int32) wasm.Code {
	c = c.Op(wasm.OpGlobalGet, r.fuel).Op(wasm.OpLocalGet, local).I32(shift).Op(wasm.OpI32ShrU).Op(wasm.OpI64ExtendI32U)
	return r.check(c.Op(wasm.OpI64Sub).Op(wasm.OpGlobalSet, r.fuel))
}

// chargeBody is a function that charges for a length and passes it on.
func (r *rewriter) chargeBody(shift int32) wasm.Code {
	return r.chargeLength(nil, 0, shift).Op(wasm.OpLocalGet, 0).Op(wasm.OpEnd)
}

// The parameters of memory.fill and memory.copy. For a fill, from is the byte.
const (
	to = iota
	from
	length
)

// An engine cannot be stopped inside one instruction, so a long fill or copy
// is done in chunks. One that is out of bounds still traps, if later; the
// chunks written before that are never seen, since a trap ends the call.

func (r *rewriter) fillBody() wasm.Code {
	fill := wasm.Code{}.Op(wasm.OpMemoryFill, 0)
	step := append(get(nil, to, from).I32(chunk), fill...)
	return r.bulkBody(advance(step, to), fill)
}

func (r *rewriter) copyBody() wasm.Code {
	move := wasm.Code{}.Op(wasm.OpMemoryCopy, 0, 0)
	// The ranges may overlap: take the last chunk first when moving up.
	step := get(nil, to, from).Op(wasm.OpI32GtU).Open(wasm.OpIf)
	step = get(step, to, length).Op(wasm.OpI32Add)
	step = get(step, from, length).Op(wasm.OpI32Add)
	step = append(step.I32(chunk), move...).Op(wasm.OpElse)
	step = append(get(step, to, from).I32(chunk), move...)
	return r.bulkBody(advance(advance(step, to), from).Op(wasm.OpEnd), move)
}

// bulkBody is:
//
//	while length > chunk { length -= chunk; charge; step }
//	charge; op(to, from, length)
func (r *rewriter) bulkBody(step, op wasm.Code) wasm.Code {
	c := get(wasm.Code{}.Open(wasm.OpLoop), length).I32(chunk).Op(wasm.OpI32GtU).Open(wasm.OpIf)
	c = get(c, length).I32(chunk).Op(wasm.OpI32Sub).Op(wasm.OpLocalSet, length)
	c = r.check(add(c, r.fuel, -chunk/BytesPerFuel))
	c = append(c, step...).Op(wasm.OpBr, 1).Op(wasm.OpEnd).Op(wasm.OpEnd)
	c = r.chargeLength(c, length, bytesPerFuelLog)
	return append(get(c, to, from, length), op...).Op(wasm.OpEnd)
}

func get(c wasm.Code, locals ...uint32) wasm.Code {
	for _, local := range locals {
		c = c.Op(wasm.OpLocalGet, local)
	}
	return c
}

func advance(c wasm.Code, local uint32) wasm.Code {
	return get(c, local).I32(chunk).Op(wasm.OpI32Add).Op(wasm.OpLocalSet, local)
}
