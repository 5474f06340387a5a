// Package host runs WebAssembly plugins that nobody has vouched for.
//
// A plugin speaks Extism's ABI and WASI preview 1. It can touch nothing outside
// its own memory, is stopped at its limits, and starts every call from the
// state that its initialiser left.
package host

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/engine"
)

// ErrClosed is the error of using a Host or Plugin after its Close.
var ErrClosed = errors.New("the plugin or its host is closed")

// Options configure a Host.
type Options struct {
	// CacheDir keeps compiled code between processes, up to 2 GiB. Empty keeps
	// none. Whoever can write to it can run code in this process.
	CacheDir string
}

// Host loads plugins. It is safe for concurrent use.
type Host struct {
	cache cache.Cache

	mu      sync.Mutex
	plugins map[*Plugin]bool // nil once closed
}

// New makes a Host. The options may be nil.
func New(opts *Options) (*Host, error) {
	if opts == nil {
		opts = &Options{}
	}
	return &Host{cache: cache.Cache(opts.CacheDir), plugins: map[*Plugin]bool{}}, nil
}

// Spec says what a plugin may do. The zero value grants nothing, and has the
// default limits.
type Spec struct {
	// Name is what messages call the plugin.
	Name   string
	Limits Limits
	// Config holds values that the plugin can read. It is no place for secrets.
	Config map[string]string
	// Snapshot starts every call from the snapshot, even if the initialiser drew
	// random numbers or read the date, which all calls will then share. Without
	// it, such a module is initialised anew for each call that has no Seed.
	Snapshot bool
}

// Load compiles a module, runs its initialiser and takes the snapshot. The spec
// may be nil. If the module is at fault, the error is an *Error.
func (h *Host) Load(ctx context.Context, module []byte, spec *Spec) (*Plugin, error) {
	if spec == nil {
		spec = &Spec{}
	}
	if len(module) > MaxModule {
		return nil, &Error{CodeInvalidModule, fmt.Sprintf("the module has %d bytes: the limit is %s", len(module), abi.Size(MaxModule))}
	}
	limits, err := spec.Limits.resolve()
	if err != nil {
		return nil, err
	}
	entry := h.cache.Entry("inline", module)
	metered, err := entry.Meter(module)
	if err != nil {
		return nil, public(engine.Invalid(err))
	}
	runner, err := engine.Load(ctx, engine.Wazero{CacheDir: entry.Path("wazero")}, metered,
		engine.Spec{Setup: abi.Setup{Limits: limits, Config: spec.Config}, ForceSnapshot: spec.Snapshot})
	if err != nil {
		return nil, public(err)
	}
	return h.adopt(&Plugin{host: h, runner: runner})
}

func (h *Host) adopt(p *Plugin) (*Plugin, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.plugins == nil {
		p.runner.Close()
		return nil, ErrClosed
	}
	h.plugins[p] = true
	return p, nil
}

// Close closes every plugin that the Host loaded.
func (h *Host) Close() (err error) {
	h.mu.Lock()
	plugins := h.plugins
	h.plugins = nil
	h.mu.Unlock()
	for p := range plugins {
		err = errors.Join(err, p.Close())
	}
	return err
}
