package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/airlock/airlock/host/internal/capability"
	"github.com/airlock/airlock/host/internal/files"
	"github.com/airlock/airlock/host/internal/web"
)

// Grants are what a plugin may reach. The zero value is nothing. Every use is
// bounded by Limits and recorded in the trace. An initialiser gets none of it.
type Grants struct {
	// HTTP holds rules such as "api.example.com", "*.example.com:8443" or
	// "GET https://example.com/v1/*". Each redirect, and the address that is
	// really dialled, must match too. A private, loopback or link-local address
	// needs a rule that is "localhost", that address, or a range that holds it.
	// A plugin can send all that it knows to any host that it may reach.
	HTTP []string
	// Secrets are added to requests by the host. They grant no HTTP themselves.
	Secrets []Secret
	// Read and Write map a path that the plugin sees to a folder of the host. No
	// path or link leads out of that folder. Writes are not undone if the call
	// fails, and concurrent calls see each other's.
	Read, Write map[string]string
	// State is where Extism's vars last between calls. Without it they last until
	// the call ends, and the trace has a denial.
	State State
	// Models and Tools are those that the plugin may ask for, by name. A plugin
	// that names no model gets the only one granted. It can send them all that it
	// knows, and a tool acts with that tool's own grants.
	Models, Tools map[string]Service
	// ReadOnlyTools names those of Tools that change nothing. To a Tape, a call of
	// any other is a write.
	ReadOnlyTools []string
	// Funcs are further imports.
	Funcs []Func
}

// Secret is a header that the host adds to each request for one host. The
// plugin never holds Value: it is scrubbed from responses, traces and errors,
// in its common encodings. A server that echoes it in another form gives it away.
type Secret struct {
	Host   string // as in an HTTP rule: a host, and optionally a port
	Header string // empty means Authorization
	Prefix string // such as "Bearer "
	Value  string
	// Missing, in place of a Value, says why there is none. The plugin then loads,
	// and only a request that would really carry the secret is denied, for this reason.
	Missing string
}

// State keeps a plugin's keys and values. A live call locks and loads it at its
// first use, saves it if the call succeeds, and then unlocks it; so calls that
// use it take turns. A dry run only loads it.
type State interface {
	Lock(ctx context.Context) (unlock func(), err error)
	// Load returns the values. The caller does not change them.
	Load(ctx context.Context) (map[string][]byte, error)
	// Save replaces all the values, or none.
	Save(ctx context.Context, values map[string][]byte) error
}

// NewMemoryState returns a State that lasts as long as the process.
func NewMemoryState() State { return &memoryState{turn: semaphore.NewWeighted(1)} }

type memoryState struct {
	turn   *semaphore.Weighted
	mu     sync.Mutex
	values map[string][]byte
}

func (s *memoryState) Lock(ctx context.Context) (func(), error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { s.turn.Release(1) }, nil
}

func (s *memoryState) Load(context.Context) (map[string][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.values, nil
}

func (s *memoryState) Save(_ context.Context, values map[string][]byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values = values
	return nil
}

// Func is a function of yours that a plugin can import. It runs in this process
// with all of its rights, on arguments that the plugin chose.
type Func struct {
	// Module and Name are those of the import. An empty Module means
	// "extism:host/user".
	Module, Name string
	// Do is a func that takes a context.Context and any int64, string or []byte
	// values, and returns at most one such value and an error. The plugin passes
	// and gets each as an i64, bytes by their Extism handle. An error or a panic
	// ends the call.
	Do any
	// ReadOnly says that Do has no side effects. Otherwise a dry run does not call
	// it, and the plugin gets a zero result.
	ReadOnly bool
}

// policy opens what the spec grants.
func (h *Host) policy(spec *Spec, limits Limits) (p *capability.Policy, err error) {
	g := spec.Grants
	p = &capability.Policy{
		Timeout: limits.Timeout, State: g.State, StateQuota: limits.State, Hint: spec.Hint,
		ReadOnlyTools: slices.Clone(g.ReadOnlyTools),
		Quota:         web.Quota{Requests: limits.Requests, Response: limits.Response},
	}
	for _, f := range g.Funcs {
		bound, err := capability.NewFunc(cmp.Or(f.Module, "extism:host/user"), f.Name, f.ReadOnly, f.Do)
		if err != nil {
			return nil, fmt.Errorf("host function %s: %w", f.Name, err)
		}
		p.Funcs = append(p.Funcs, bound)
	}
	network := web.Grants{Rules: g.HTTP, Proxy: h.opts.Proxy, RootCAs: h.opts.RootCAs}
	for _, s := range g.Secrets {
		network.Secrets = append(network.Secrets, web.Secret(s))
	}
	if p.Web, err = web.New(network, p.Quota); err != nil {
		return nil, err
	}
	mounts := files.Grants{Read: g.Read, Write: g.Write, Protected: spec.Protected}
	if h.opts.CacheDir != "" {
		mounts.Protected = append(slices.Clip(spec.Protected), h.opts.CacheDir)
	}
	if p.Files, err = files.Open(mounts, files.Quota{Bytes: limits.Write, Files: limits.Files}); err != nil {
		p.Web.Close()
		return nil, err
	}
	return p, nil
}
