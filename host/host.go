// Package host runs WebAssembly plugins that nobody has vouched for.
//
// A plugin speaks Extism's ABI and WASI preview 1. It can reach only what it was
// granted, is stopped at its limits, and starts every call from the state that
// its initialiser left.
//
// For a plugin with [Process] isolation, the program starts a copy of itself as
// the worker. This package takes that copy over during initialisation, before
// main; the init functions of some other packages will have run by then.
package host

import (
	"cmp"
	"crypto/x509"
	"errors"
	"log/slog"
	"net/url"
	"sync"

	"github.com/airlock/airlock/host/internal/engine"
)

// ErrClosed is the error of using a Host or Plugin after its Close.
var ErrClosed = errors.New("the plugin or its host is closed")

// Options configure a Host.
type Options struct {
	// CacheDir keeps compiled code between processes, up to 2 GiB. Empty keeps
	// none. Whoever can write to it can run code in this process.
	CacheDir string
	// Memory caps the live calls in flight of all plugins together, in workers
	// too. Dry runs have as much again, so that they never hold up a live call,
	// and one plugin may take three quarters of either. A call counts for its
	// whole Limits.Memory, and waits until that is free; its timeout starts after
	// the wait. The calls that a Service makes have as much again at each depth, so
	// that they never wait for their callers. Zero means 4 GiB.
	Memory int64
	// Proxy carries all HTTP. Nil means none: the environment's is never used.
	Proxy *url.URL
	// RootCAs are the authorities that HTTPS trusts. Nil means the system's.
	RootCAs *x509.CertPool
	// Strict refuses to use a worker that lacks one of its walls.
	Strict bool
	// Warn hears of each missing wall once, unless Strict is set. Nil means
	// slog.Warn.
	Warn func(message string)
}

// Host loads plugins. It is safe for concurrent use.
type Host struct {
	opts     Options
	memory   purses
	programs engine.Programs // of inline plugins
	warned   sync.Map

	mu      sync.Mutex
	plugins map[*Plugin]bool // nil once closed
}

// New makes a Host. The options may be nil.
func New(opts *Options) (*Host, error) {
	h := &Host{opts: *cmp.Or(opts, &Options{}), plugins: map[*Plugin]bool{}}
	if h.opts.Memory = cmp.Or(h.opts.Memory, 4<<30); h.opts.Memory < 0 {
		return nil, errors.New("the memory of a host cannot be negative")
	}
	h.memory = newPurses(h.opts.Memory)
	return h, nil
}

func (h *Host) warn(message string) {
	if _, again := h.warned.LoadOrStore(message, true); again {
		return
	}
	if h.opts.Warn == nil {
		slog.Warn(message)
	} else {
		h.opts.Warn(message)
	}
}

// adopt makes p the Host's to close, or closes it if the Host is closed.
func (h *Host) adopt(p *Plugin) (*Plugin, error) {
	h.mu.Lock()
	open := h.plugins != nil
	if open {
		h.plugins[p] = true
	}
	h.mu.Unlock()
	if !open {
		return nil, errors.Join(ErrClosed, p.Close())
	}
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
