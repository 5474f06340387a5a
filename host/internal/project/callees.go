package project

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// configAge is how long a callee's entry in airlock.yaml is taken to be unchanged.
const configAge = time.Second

// callee is the live version of a tool that plugins call.
type callee struct {
	mu      sync.Mutex
	version string
	entry   *config.Tool
	checked time.Time // when entry was read
	loaded  *Loaded
}

// toolServices returns the tools of a grant. With dry, no call of them leaves a
// mark, whatever the caller's own does.
func (p *Project) toolServices(names []string, dry bool) map[string]host.Service {
	services := map[string]host.Service{}
	for _, name := range names {
		shared, _ := p.callees.LoadOrStore(name, new(callee))
		services[name] = func(ctx context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
			r.Options.DryRun = r.Options.DryRun || dry
			return p.call(ctx, name, shared.(*callee), r)
		}
	}
	return services
}

func (p *Project) call(ctx context.Context, name string, c *callee, r host.ServiceRequest) (host.ServiceReply, error) {
	var outcome tool.Outcome
	for closed := (*Loaded)(nil); ; {
		loaded, err := c.live(ctx, p, name)
		if err != nil { // not wrapped: whatever it is, it is not the caller's fault
			return host.ServiceReply{}, fmt.Errorf("the tool %s cannot be called: %s", name, err.Error())
		}
		if outcome, err = loaded.Call(ctx, r.Body, &r.Options); err == nil {
			break
		} else if !errors.Is(err, host.ErrClosed) || loaded == closed {
			return host.ServiceReply{}, err
		}
		closed = loaded // it was replaced just now
	}
	reply := host.ServiceReply{Body: outcome.Value, Tokens: outcome.Tokens, Cost: outcome.Cost}
	switch {
	case outcome.Error == nil:
		return reply, nil
	case outcome.Status == tool.Failed:
		return reply, outcome.Error
	}
	return reply, &host.Error{Code: host.CodePluginError, Message: outcome.Error.Message}
}

// live returns the version that is live at this moment.
func (c *callee) live(ctx context.Context, p *Project, name string) (*Loaded, error) {
	v, err := p.liveVersion(ctx, name)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entry
	if time.Since(c.checked) > configAge {
		if entry, err = p.Current(name); err != nil && c.entry == nil {
			return nil, err
		} else if err != nil { // as in a server, a file with a mistake changes nothing
			entry = c.entry
		}
	}
	if c.version != v.ID || !entry.RunsAs(c.entry) {
		// A caller with little time left must not make the next one start over.
		loaded, err := p.LoadVersion(context.WithoutCancel(ctx), entry, v)
		if err != nil {
			return nil, err
		}
		if c.loaded != nil {
			go c.loaded.Close() // it waits for its calls, which may include this one's caller
		}
		c.version, c.loaded = v.ID, loaded
	}
	if entry != c.entry {
		c.entry, c.checked = entry, time.Now()
	}
	return c.loaded, nil
}

func (p *Project) liveVersion(ctx context.Context, name string) (store.Version, error) {
	v, err := store.Get(ctx, p.Store, func(tx *store.Tx) (store.Version, error) { return tx.Live(name) })
	if errors.Is(err, store.ErrNotFound) {
		return v, fmt.Errorf("%s has no live version yet: airlock status makes one", name)
	}
	return v, err
}
