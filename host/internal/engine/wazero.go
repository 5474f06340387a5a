package engine

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"weak"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/memory"
	"github.com/airlock/airlock/host/internal/meter"
)

// Wazero is the default Engine, in pure Go.
type Wazero struct {
	// CacheDir keeps one module's machine code between processes; empty keeps
	// none. Whoever can write to it can run code in this process.
	CacheDir string
}

// Slice implements Engine. A slice lasts some tens of microseconds, which is
// also how long Go's scheduler and collector may have to wait for a guest.
func (Wazero) Slice() int64 { return 1 << 17 }

// Compile implements Engine. It cannot be cancelled.
func (w Wazero) Compile(m *meter.Module, funcs []*abi.Func) (Program, error) {
	p, err := w.compile(m, funcs)
	if err != nil && w.CacheDir != "" {
		_ = os.RemoveAll(w.CacheDir) // it may be at fault: damaged, full or read-only
		return Wazero{}.compile(m, funcs)
	}
	return p, err
}

func (w Wazero) compile(m *meter.Module, funcs []*abi.Func) (_ Program, err error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	p := &wazeroProgram{cache: wazero.NewCompilationCache()}
	if w.CacheDir != "" {
		if p.cache, err = wazero.NewCompilationCacheWithDir(w.CacheDir); err != nil {
			return nil, err
		}
	}
	p.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(p.cache))
	if err = p.link(ctx, funcs); err == nil {
		p.module, err = p.runtime.CompileModule(ctx, m.Binary)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

type wazeroProgram struct {
	cache   wazero.CompilationCache
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// envContext carries an instance's Env to its host functions, at the cost of a
// type assertion.
type envContext struct {
	context.Context
	env *abi.Env
}

func (p *wazeroProgram) link(ctx context.Context, funcs []*abi.Func) error {
	builders := map[string]wazero.HostModuleBuilder{}
	for _, f := range funcs {
		if builders[f.Module] == nil {
			builders[f.Module] = p.runtime.NewHostModuleBuilder(f.Module)
		}
		call := func(ctx context.Context, stack []uint64) { f.Call(ctx.(*envContext).env, stack) }
		builders[f.Module].NewFunctionBuilder().WithGoFunction(api.GoFunc(call), f.Type.Params, f.Type.Results).Export(f.Name)
	}
	for _, b := range builders {
		if _, err := b.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *wazeroProgram) Close() {
	_ = p.runtime.Close(context.Background())
	_ = p.cache.Close(context.Background())
}

func (p *wazeroProgram) Instantiate(env *abi.Env, memoryLimit int64) (Instance, error) {
	i := &wazeroInstance{
		ctx:    &envContext{context.Background(), env},
		linear: linear{Memory: memory.New(int(memoryLimit))},
		funcs:  map[string]weak.Pointer[api.Function]{},
	}
	ctx := experimental.WithMemoryAllocator(i.ctx, &i.linear)
	var err error
	if i.module, err = p.runtime.InstantiateModule(ctx, p.module, wazero.NewModuleConfig().WithName("").WithStartFunctions()); err != nil {
		i.linear.Free()
		return nil, err
	}
	i.memory = i.module.ExportedMemory(meter.Memory)
	return i, nil
}

type wazeroInstance struct {
	ctx    *envContext
	module api.Module
	memory api.Memory // nil if it has none
	linear linear
	// A function keeps its native stack, which a deep call may have grown to
	// 100 MB. These are weak so that an idle instance does not.
	funcs map[string]weak.Pointer[api.Function]
}

func (i *wazeroInstance) Call(export string, args ...uint64) (uint64, error) {
	f := i.funcs[export].Value()
	if f == nil {
		f = new(i.module.ExportedFunction(export))
		i.funcs[export] = weak.Make(f)
	}
	results, err := (*f).Call(i.ctx, args...)
	if err != nil {
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
		if cause == "stack overflow" { // its frames are larger than the meter estimates
			cause = "call stack exhausted"
		}
		return 0, errors.New(cause)
	}
	return append(results, 0)[0], nil
}

func (i *wazeroInstance) Memory() []byte { return i.linear.Bytes() }

func (i *wazeroInstance) Global(export string) Global {
	return i.module.ExportedGlobal(export).(api.MutableGlobal)
}

// Restore can also shrink the memory, which wazero has no call for: asked to
// grow, wazero takes whatever slice its allocator returns, be it shorter. That
// fails only if the memory is at its declared maximum.
func (i *wazeroInstance) Restore(image *memory.Image) bool {
	before := i.linear.Bytes()
	if len(before) == 0 && len(image.Bytes()) == 0 { // it has no memory, or one of no pages
		return true
	}
	if i.linear.Restore(image) != nil {
		return false
	}
	after := i.linear.Bytes()
	if len(after) == len(before) && (len(after) == 0 || &after[0] == &before[0]) {
		return true
	}
	i.linear.restored = true
	_, ok := i.memory.Grow(1)
	i.linear.restored = false
	return ok && int(i.memory.Size()) == len(after)
}

func (i *wazeroInstance) Close() {
	_ = i.module.Close(i.ctx)
	i.linear.Free()
}

// linear lends a memory.Memory to wazero.
type linear struct {
	memory.Memory
	restored bool // wazero is to pick up the memory as it is
}

func (l *linear) Allocate(_, _ uint64) experimental.LinearMemory { return l }

func (l *linear) Reallocate(size uint64) []byte {
	if !l.restored && !l.Grow(int(size)) {
		return nil
	}
	return l.Bytes()
}
