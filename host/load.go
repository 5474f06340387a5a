package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/script"
	"github.com/airlock/airlock/host/internal/worker"
)

// Spec says how a plugin runs. The zero value grants nothing, has the default
// limits, and runs on wazero in this process.
type Spec struct {
	// Name is what the plugin's worker is called.
	Name      string
	Grants    Grants
	Limits    Limits
	Engine    Engine
	Isolation Isolation
	// Protected lists files and folders that no mount may hold or lie in. The
	// Host's CacheDir is always among them.
	Protected []string
	// Config holds values that the plugin can read. It is no place for secrets.
	Config map[string]string
	// Args are a WASI command's arguments, after the name of the program.
	Args []string
	// Snapshot starts every call from the snapshot, even if the initialiser drew
	// random numbers or read the date, which all calls will then share. Without
	// it, such a module is initialised anew for each call that has no Seed.
	Snapshot bool
	// Hint words a denial's advice for your users. It gets the grant ("http",
	// "read", "write", "state", "models" or "tools") and the rule, folder or name
	// that is missing; that is "a model" if the plugin named none. Nil names the
	// field of Grants.
	Hint func(grant, value string) string
}

// Engine is what turns a module into machine code. Results, fuel and error codes
// are the same on both.
type Engine string

// The engines.
const (
	Wazero Engine = "wazero"
	// Wasmtime always runs in a worker: the command airlock-wasmtime, beside this
	// program or on PATH.
	Wasmtime Engine = "wasmtime"
)

// Isolation says where a module is compiled and run.
type Isolation string

// The kinds of isolation.
const (
	// Inline is this process. A flaw in the engine exposes it, and nothing caps
	// the time or memory of compiling.
	Inline Isolation = "inline"
	// Process is a worker with no files, sockets or environment, which is replaced
	// if it dies. This process does its I/O.
	Process Isolation = "process"
)

func init() {
	if worker.Requested() {
		worker.Serve(wazeroIn)
	}
}

func wazeroIn(entry cache.Entry) engine.Engine { return engine.Wazero{CacheDir: entry.Path("wazero")} }

// Load compiles a module, runs its initialiser and takes the snapshot. The spec
// may be nil. If the module is at fault, the error is an *Error.
func (h *Host) Load(ctx context.Context, module []byte, spec *Spec) (*Plugin, error) {
	spec = cmp.Or(spec, &Spec{})
	if len(module) > MaxModule {
		return nil, &Error{CodeInvalidModule, fmt.Sprintf("the module has %d bytes: the limit is %s", len(module), abi.Size(MaxModule))}
	}
	limits, err := spec.Limits.resolve()
	if err != nil {
		return nil, err
	}
	if limits.Memory > h.opts.Memory {
		return nil, fmt.Errorf("a memory limit of %s is more than the %s that all calls may use together", abi.Size(limits.Memory), abi.Size(h.opts.Memory))
	}
	if i := slices.IndexFunc(spec.Args, func(arg string) bool { return strings.Contains(arg, "\x00") }); i >= 0 {
		return nil, fmt.Errorf("the argument %q has a NUL, which a WASI command cannot be given", spec.Args[i])
	}
	p := &Plugin{
		host: h, memory: limits.Memory, share: newPurses(max(h.opts.Memory/4*3, limits.Memory)),
		models: granted(spec.Grants.Models), tools: granted(spec.Grants.Tools),
	}
	p.quiet.L = &p.mu
	if p.policy, err = h.policy(spec, limits); err != nil {
		return nil, err
	}
	p.policy.Models, p.policy.Tools = slices.Sorted(maps.Keys(p.models)), slices.Sorted(maps.Keys(p.tools))
	module, texts := script.Split(module)
	config := map[string]string{}
	maps.Copy(config, spec.Config)
	maps.Copy(config, texts)
	setup := abi.Setup{
		Limits: abi.Limits{Timeout: limits.Timeout, Memory: limits.Memory, Output: limits.Output, Fuel: limits.Fuel},
		Config: config, Args: slices.Clone(spec.Args), Mounts: p.policy.Files.Paths(),
	}
	for _, f := range p.policy.Funcs {
		setup.Funcs = append(setup.Funcs, f.CustomFunc)
	}
	if p.runner, err = h.start(ctx, module, spec, engine.Spec{Setup: setup, ForceSnapshot: spec.Snapshot}); err != nil {
		_ = p.policy.Close() // the first error is the one to tell
		return nil, public(err)
	}
	return h.adopt(p)
}

// start loads a module where the spec says.
func (h *Host) start(ctx context.Context, module []byte, spec *Spec, how engine.Spec) (runner engine.Runner, err error) {
	kind, isolation := cmp.Or(spec.Engine, Wazero), spec.Isolation
	opts := worker.Options{Name: spec.Name, Strict: h.opts.Strict, Warn: h.warn}
	switch {
	case kind != Wazero && kind != Wasmtime:
		return nil, fmt.Errorf("there is no engine %q: choose wazero or wasmtime", kind)
	case isolation != "" && isolation != Inline && isolation != Process:
		return nil, fmt.Errorf("there is no isolation %q: choose inline or process", isolation)
	case kind == Wasmtime && isolation == Inline:
		return nil, errors.New("wasmtime runs only in a worker: leave out the inline isolation")
	case kind == Wasmtime:
		if opts.Command, err = worker.FindWasmtime(); err != nil {
			return nil, err
		}
	case isolation != Process:
		return h.loadInline(ctx, module, how)
	}
	opts.Cache = cache.Cache(h.opts.CacheDir).Entry(string(kind)+"-worker", module)
	return worker.Load(ctx, module, how, opts)
}

// loadInline returns as soon as ctx ends, though the compiler cannot be stopped
// and runs on to its end.
func (h *Host) loadInline(ctx context.Context, module []byte, spec engine.Spec) (engine.Runner, error) {
	entry := cache.Cache(h.opts.CacheDir).Entry("inline", module)
	metered, err := entry.Meter(module)
	if err != nil {
		return nil, engine.Invalid(err)
	}
	compiler := wazeroIn(entry)
	if entry != "" && len(spec.Funcs) == 0 { // its name then stands for all that is compiled
		compiler = h.programs.Share(compiler, string(entry))
	}
	loaded, failed := make(chan *engine.Plugin), make(chan error, 1)
	go func() {
		p, err := engine.Load(ctx, compiler, metered, spec)
		if err != nil {
			failed <- err
			return
		}
		select {
		case loaded <- p:
		case <-ctx.Done():
			p.Close()
		}
	}()
	select {
	case p := <-loaded:
		return p, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
