package main

import (
	"errors"
	"math"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/memory"
	"github.com/airlock/airlock/host/internal/wasm"
)

type instance struct {
	store    *wasmtime.Store
	instance *wasmtime.Instance
	memory   *wasmtime.Memory // nil if it has none
	restorer memory.Restorer  // over memory, at the size of the snapshot
	funcs    map[string]*wasmtime.Func
}

func (i *instance) Call(export string, args ...uint64) (uint64, error) {
	f := i.funcs[export]
	if f == nil {
		f = i.instance.GetFunc(i.store, export)
		i.funcs[export] = f
	}
	var values []any
	for _, arg := range args {
		values = append(values, int32(arg))
	}
	result, err := f.Call(i.store, values...)
	if err != nil {
		return 0, trapError(err)
	}
	switch result := result.(type) {
	case int32:
		return uint64(result), nil
	case int64:
		return uint64(result), nil
	}
	return 0, nil
}

// trapNames are wazero's, so that an error reads the same on both engines.
var trapNames = map[wasmtime.TrapCode]string{
	wasmtime.StackOverflow:          "call stack exhausted",
	wasmtime.MemoryOutOfBounds:      "out of bounds memory access",
	wasmtime.TableOutOfBounds:       "invalid table access",
	wasmtime.IndirectCallToNull:     "invalid table access",
	wasmtime.BadSignature:           "indirect call type mismatch",
	wasmtime.IntegerOverflow:        "integer overflow",
	wasmtime.IntegerDivisionByZero:  "integer divide by zero",
	wasmtime.BadConversionToInteger: "invalid conversion to integer",
	wasmtime.UnreachableCodeReached: "unreachable",
}

func trapError(err error) error {
	if trap, ok := errors.AsType[*wasmtime.Trap](err); ok && trap.Code() != nil && trapNames[*trap.Code()] != "" {
		return errors.New(trapNames[*trap.Code()])
	}
	return err
}

func (i *instance) Memory() []byte {
	if i.memory == nil {
		return nil
	}
	return i.memory.UnsafeData(i.store)
}

// Restore fails once the memory has outgrown the image: Wasmtime's cannot shrink.
func (i *instance) Restore(image *memory.Image) bool {
	missing := len(image.Bytes()) - len(i.Memory())
	if missing < 0 {
		return false
	}
	if missing > 0 {
		if _, err := i.memory.Grow(i.store, uint64(missing/wasm.PageSize)); err != nil {
			return false
		}
	}
	if i.restorer == nil {
		i.restorer = memory.Over(i.Memory())
	}
	return i.restorer.Restore(image) == nil
}

func (i *instance) Close() { i.store.Close() }

func (i *instance) Global(export string) engine.Global {
	g := i.instance.GetExport(i.store, export).Global()
	return global{g, i.store, g.Get(i.store).Kind()}
}

type global struct {
	global *wasmtime.Global
	store  *wasmtime.Store
	kind   wasmtime.ValKind
}

func (g global) Get() uint64 { return bitsOf(g.global.Get(g.store)) }

func (g global) Set(bits uint64) {
	if err := g.global.Set(g.store, valueOf(g.kind, bits)); err != nil {
		panic(err) // the meter exports only mutable numbers
	}
}

func bitsOf(v wasmtime.Val) uint64 {
	switch v.Kind() {
	case wasmtime.KindI32:
		return uint64(uint32(v.I32()))
	case wasmtime.KindF32:
		return uint64(math.Float32bits(v.F32()))
	case wasmtime.KindF64:
		return math.Float64bits(v.F64())
	}
	return uint64(v.I64())
}

func valueOf(kind wasmtime.ValKind, bits uint64) wasmtime.Val {
	switch kind {
	case wasmtime.KindI32:
		return wasmtime.ValI32(int32(bits))
	case wasmtime.KindF32:
		return wasmtime.ValF32(math.Float32frombits(uint32(bits)))
	case wasmtime.KindF64:
		return wasmtime.ValF64(math.Float64frombits(bits))
	}
	return wasmtime.ValI64(int64(bits))
}
