package project

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/foreign"
	"github.com/airlock/airlock/host/internal/hypermcp"
	"github.com/airlock/airlock/host/internal/schema"
)

// Describe returns the contract that a prebuilt module offers as the tool t: a
// hyper-mcp plugin's own, or its package's. Any part may be empty. It also returns
// the module to load and store, which holds any listing that it had to ask for.
func (p *Project) Describe(ctx context.Context, t *config.Tool, module []byte) ([]byte, contract.Contract, error) {
	plugin := PluginOf(module)
	plugin.Tools = nil // only what it answers counts
	inner, err := p.inner(ctx, t, plugin)
	if err != nil {
		return nil, contract.Contract{}, err
	}
	if inner.Name != "" {
		module = plugin.Attach(plugin.Module)
	}
	offer := offerOf(plugin.Extras, inner)
	return module, offer, checkOffer(Fill(contract.Contract{}, offer, t.Declared))
}

// Offer is Describe for a stored module. It runs nothing.
func Offer(t *config.Tool, module []byte) (contract.Contract, error) {
	_, extras := foreign.Detach(module)
	if extras.Tools == nil || t.Declared.Export {
		return extras.Contract, nil
	}
	inner, err := pick(t, extras.Tools)
	return offerOf(extras, inner), err
}

func offerOf(extras foreign.Extras, inner hypermcp.Tool) contract.Contract {
	return Fill(extras.Contract, inner.Contract, config.Declared{})
}

// Fill lays the parts that offer has over c, but for those that are declared.
func Fill(c, offer contract.Contract, declared config.Declared) contract.Contract {
	if !declared.Description && offer.Description != "" {
		c.Description = offer.Description
	}
	if !declared.InputSchema && offer.InputSchema != nil {
		c.InputSchema = offer.InputSchema
	}
	if !declared.OutputSchema && offer.OutputSchema != nil {
		c.OutputSchema = offer.OutputSchema
	}
	return c
}

// checkOffer makes a bad schema the plugin's fault.
func checkOffer(offer contract.Contract) error {
	for _, part := range []struct {
		key    string
		schema []byte
	}{{"input_schema", offer.InputSchema}, {"output_schema", offer.OutputSchema}} {
		if _, err := schema.Compile(part.schema); err != nil {
			return unusable("the plugin's own %[1]s cannot be used (%[2]v): declare %[1]s in %[3]s", part.key, err, config.FileName)
		}
	}
	return nil
}

// inner returns the tool of a hyper-mcp plugin that t stands for, and lists the
// tools into the plugin if need be. For an ordinary plugin it has no name.
func (p *Project) inner(ctx context.Context, t *config.Tool, plugin *Plugin) (none hypermcp.Tool, err error) {
	if t.Declared.Export && t.Inner != "" && t.Upstream == "" {
		return none, fmt.Errorf(`tools.%s has both "tool" and "export": keep "tool" for a hyper-mcp plugin, and "export" for any other`, t.Name)
	}
	// An ordinary plugin ignores "tool", so that one can replace a hyper-mcp plugin.
	if t.Declared.Export || plugin.Hyper() == 0 {
		return none, nil
	}
	if plugin.Tools == nil {
		spec := host.Spec{
			Name: t.Name, Limits: t.Limits, Config: t.Config,
			Engine: t.Placement.Engine, Isolation: p.isolation(Trust{Candidate: true}, t.Placement),
		}
		if plugin.Tools, err = plugin.List(ctx, p.host, spec); err != nil {
			return none, err
		}
	}
	return pick(t, plugin.Tools)
}

func pick(t *config.Tool, tools []hypermcp.Tool) (hypermcp.Tool, error) {
	inner, err := hypermcp.Pick(tools, t.Inner, t.Name)
	if err != nil {
		return inner, unusable("%v: name one in tools.%s.tool", err, t.Name)
	}
	return inner, nil
}

func unusable(format string, args ...any) error {
	return &host.Error{Code: host.CodeInvalidModule, Message: fmt.Sprintf(format, args...)}
}
