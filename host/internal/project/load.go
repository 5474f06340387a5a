package project

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/foreign"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/hypermcp"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// Loaded is a tool that is ready to be called.
type Loaded struct {
	*tool.Tool
	Contract contract.Contract
	Listing  *mcp.Tool
	// Provisional means that it runs in a worker only because it is a candidate.
	Provisional bool
	plugin      *host.Plugin
}

// Close waits for calls in flight, and frees the tool.
func (l *Loaded) Close() error {
	if l.plugin == nil { // an upstream's
		return nil
	}
	return l.plugin.Close()
}

// Load loads a module as the tool t, with the export, grants and limits of airlock.yaml.
// It loads the tools that t calls too. If the module is at fault, the error is a *host.Error.
func (p *Project) Load(ctx context.Context, t *config.Tool, module []byte, c contract.Contract, trust Trust) (*Loaded, error) {
	listed, err := listing(t.Name, c)
	if err != nil {
		return nil, err
	}
	if trust.Origin == OriginUpstream {
		return p.loadUpstream(t, module, c, listed)
	}
	if t.Upstream != "" {
		if err := checkInherited(t, c); err != nil {
			return nil, err
		}
	}
	spec, err := p.toolSpec(t, trust)
	if err != nil {
		return nil, err
	}
	plugin := PluginOf(module)
	inner, err := p.inner(ctx, t, plugin)
	if err != nil {
		return nil, err
	}
	running, err := plugin.Start(ctx, p.host, *spec)
	if err != nil {
		return nil, err
	}
	bound, err := bind(running, t, plugin.Extras, inner, c)
	if err != nil {
		return nil, errors.Join(err, running.Close())
	}
	if !trust.Sealed && !trust.isCallee {
		p.LoadCallees(ctx, t.Allow)
	}
	provisional := spec.Isolation != p.isolation(Trust{Origin: trust.Origin}, t.Placement)
	return &Loaded{Tool: bound, Contract: c, Listing: listed, Provisional: provisional, plugin: running}, nil
}

func bind(running *host.Plugin, t *config.Tool, extras foreign.Extras, inner hypermcp.Tool, c contract.Contract) (*tool.Tool, error) {
	switch {
	case inner.Name != "":
		return tool.NewInner(running, inner.Name, c)
	case t.Declared.Export:
		return tool.New(running, t.Export, c)
	}
	return tool.New(running, extras.ExportFor(t.Export, running.Exports()), c)
}

// LoadVersion is Load for a stored version, trusted as far as its state says.
func (p *Project) LoadVersion(ctx context.Context, t *config.Tool, v store.Version) (*Loaded, error) {
	return p.LoadTrusted(ctx, t, v, Trust{Origin: v.Origin, Candidate: v.State != gate.Live})
}

// LoadTrusted is LoadVersion with the trust given.
func (p *Project) LoadTrusted(ctx context.Context, t *config.Tool, v store.Version, trust Trust) (*Loaded, error) {
	module, err := p.Module(v)
	if err != nil {
		return nil, err
	}
	c, err := p.Contract(v)
	if err != nil {
		return nil, err
	}
	return p.Load(ctx, t, module, c, trust)
}

// Module returns the module of a stored version, as Build and Describe made it.
func (p *Project) Module(v store.Version) ([]byte, error) {
	if v.Removed() {
		return nil, fmt.Errorf("%[1]s was removed by %[2]s: airlock rollback %[1]s brings it back", v.Tool, v.ID)
	}
	if v.Module == "" {
		return nil, fmt.Errorf("%s did not build, so it cannot be run", v.ID)
	}
	module, err := p.Store.Blob(v.Module)
	if err != nil {
		return nil, fmt.Errorf("the module of %s: %w", v.ID, err)
	}
	return module, nil
}

// Contract returns the contract of a stored version.
func (p *Project) Contract(v store.Version) (c contract.Contract, err error) {
	if err := p.Store.BlobJSON(v.Contract, &c); err != nil {
		return c, fmt.Errorf("the contract of %s: %w", v.ID, err)
	}
	return c, nil
}
