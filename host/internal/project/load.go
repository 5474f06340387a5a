package project

import (
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// Trust is what is known about where a plugin's code came from.
type Trust struct {
	Origin    string // as in store.Version
	Candidate bool   // it is not live
}

// placement is all that may bear on how a plugin is run.
type placement struct {
	name   string
	limits host.Limits
	trust  Trust
}

// spec is the one place that decides what a project's plugin may do. Nothing
// that the plugin can read may depend on its trust: a candidate must not be
// able to tell that it is one.
func (pl placement) spec() *host.Spec {
	return &host.Spec{Name: pl.name, Limits: pl.limits}
}

// Loaded is a tool that is ready to be called.
type Loaded struct {
	*tool.Tool
	Contract contract.Contract
	plugin   *host.Plugin
}

// Close waits for calls in flight, and frees the tool.
func (l *Loaded) Close() error { return l.plugin.Close() }

// Load loads a module as the tool t, with the export and limits of airlock.yaml.
// If the module is at fault, the error is a *host.Error.
func (p *Project) Load(ctx context.Context, t *config.Tool, module []byte, c contract.Contract, trust Trust) (*Loaded, error) {
	plugin, err := p.host.Load(ctx, module, placement{t.Name, t.Limits, trust}.spec())
	if err != nil {
		return nil, err
	}
	bound, err := tool.New(plugin, t.Export, c)
	if err != nil {
		return nil, errors.Join(err, plugin.Close())
	}
	return &Loaded{Tool: bound, Contract: c, plugin: plugin}, nil
}

// LoadVersion is Load for a stored version.
func (p *Project) LoadVersion(ctx context.Context, t *config.Tool, v store.Version) (*Loaded, error) {
	if v.Module == "" {
		return nil, fmt.Errorf("%s did not build, so it cannot be run", v.ID)
	}
	module, err := p.Store.Blob(v.Module)
	if err != nil {
		return nil, fmt.Errorf("the module of %s: %w", v.ID, err)
	}
	c, err := p.Contract(v)
	if err != nil {
		return nil, err
	}
	return p.Load(ctx, t, module, c, Trust{Origin: v.Origin, Candidate: v.State != gate.Live})
}

// Contract returns the contract of a stored version.
func (p *Project) Contract(v store.Version) (c contract.Contract, err error) {
	if err := p.Store.BlobJSON(v.Contract, &c); err != nil {
		return c, fmt.Errorf("the contract of %s: %w", v.ID, err)
	}
	return c, nil
}
