package main

import (
	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/meter"
	"github.com/airlock/airlock/host/internal/wasm"
)

// wasmtimeEngine is an engine.Engine. It runs the same metered module as wazero
// does, so Wasmtime's own fuel, epochs and WASI are not used.
type wasmtimeEngine struct {
	*wasmtime.Engine
	cache cache.Entry
}

func newEngine(entry cache.Entry) wasmtimeEngine {
	config := wasmtime.NewConfig()
	config.SetNativeUnwindInfo(false)
	setStack(config)
	return wasmtimeEngine{wasmtime.NewEngineWithConfig(config), entry}
}

// Slice is about a millisecond, since a call from Wasmtime to Go takes
// microseconds. Go's scheduler does not wait for code behind cgo.
func (wasmtimeEngine) Slice() int64 { return 1 << 22 }

func (e wasmtimeEngine) Compile(m *meter.Module, funcs []*abi.Func) (engine.Program, error) {
	module, err := e.module(m.Binary)
	if err != nil {
		return nil, err
	}
	p := &program{engine: e.Engine, module: module, linker: wasmtime.NewLinker(e.Engine)}
	for _, f := range funcs {
		t := wasmtime.NewFuncType(valueTypes(f.Type.Params), valueTypes(f.Type.Results))
		if err := p.linker.FuncNew(f.Module, f.Name, t, hostFunc(f)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (e wasmtimeEngine) module(binary []byte) (*wasmtime.Module, error) {
	const file = "wasmtime"
	if code := e.cache.Read(file); code != nil {
		// This fails if another version or another processor wrote it.
		if module, err := wasmtime.NewModuleDeserialize(e.Engine, code); err == nil {
			return module, nil
		}
	}
	module, err := wasmtime.NewModule(e.Engine, binary)
	if err != nil {
		return nil, err
	}
	if code, err := module.Serialize(); err == nil {
		e.cache.Write(file, code)
	}
	return module, nil
}

// valueTypes knows just the two types that host functions use.
func valueTypes(types []wasm.Type) (out []*wasmtime.ValType) {
	for _, t := range types {
		kind := wasmtime.KindI64
		if t == wasm.I32 {
			kind = wasmtime.KindI32
		}
		out = append(out, wasmtime.NewValType(kind))
	}
	return out
}

func hostFunc(f *abi.Func) func(*wasmtime.Caller, []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
	return func(caller *wasmtime.Caller, args []wasmtime.Val) (results []wasmtime.Val, trap *wasmtime.Trap) {
		defer func() {
			if abi.Stopped(recover()) {
				trap = wasmtime.NewTrap("stopped by the host")
			}
		}()
		stack := make([]uint64, len(args)+1)
		for i, arg := range args {
			stack[i] = bitsOf(arg)
		}
		f.Call(caller.Data().(*abi.Env), stack)
		switch {
		case len(f.Type.Results) == 0:
			return nil, nil
		case f.Type.Results[0] == wasm.I32:
			return []wasmtime.Val{valueOf(wasmtime.KindI32, stack[0])}, nil
		}
		return []wasmtime.Val{valueOf(wasmtime.KindI64, stack[0])}, nil
	}
}

type program struct {
	engine *wasmtime.Engine
	module *wasmtime.Module
	linker *wasmtime.Linker
}

func (p *program) Instantiate(env *abi.Env, _ int64) (engine.Instance, error) {
	i := &instance{store: wasmtime.NewStoreWithData(p.engine, env), funcs: map[string]*wasmtime.Func{}}
	var err error
	if i.instance, err = p.linker.Instantiate(i.store, p.module); err != nil {
		i.Close()
		return nil, trapError(err)
	}
	if export := i.instance.GetExport(i.store, meter.Memory); export != nil {
		i.memory = export.Memory()
	}
	return i, nil
}

func (p *program) Close() {
	p.linker.Close()
	p.module.Close()
}
