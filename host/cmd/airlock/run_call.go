package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/foreign"
	"github.com/airlock/airlock/host/internal/hypermcp"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/term"
	"github.com/airlock/airlock/host/internal/tool"
)

// ran is what came of airlock run, even beside an error.
type ran struct {
	host.Result
	content []mcp.Content
	unmet   []foreign.Request
}

func (a *app) call(ctx context.Context, progress *term.Progress, arg string, spec *host.Spec, f *runFlags, input []byte) (r ran, err error) {
	allow, err := a.allow(&f.grants)
	if err != nil {
		return r, err
	}
	done, err := a.grant(ctx, &f.grants, allow, spec)
	if err != nil {
		return r, err
	}
	defer done()
	ctx, giveBack, err := a.lend(ctx, allow, spec)
	if err != nil {
		return r, err
	}
	defer giveBack()
	f.sandbox.CAFile = a.find(f.sandbox.CAFile)
	h, builder, err := project.Runtime(f.sandbox, warnNow)
	if err != nil {
		return r, err
	}
	defer h.Close()

	progress.Update("building", 0, 0)
	plugin, err := a.openPlugin(ctx, builder, arg, f.sandbox, allow.HTTP)
	if err != nil {
		return r, err
	}
	progress.Update("loading", 0, 0)
	call := f.callExport
	if f.export == "" && plugin.Hyper() != 0 {
		call = f.callInner
	} else if f.tool != "" {
		return r, usagef("--tool is for a hyper-mcp plugin, and %s is not one: choose its export with --export", arg)
	}
	r, err = call(ctx, progress, h, plugin, *spec, input)
	r.unmet = plugin.Unmet(allow, spec.Limits)
	return r, err
}

func (f *runFlags) callExport(ctx context.Context, progress *term.Progress, h *host.Host, plugin *project.Plugin, spec host.Spec, input []byte) (r ran, err error) {
	running, err := plugin.Start(ctx, h, spec)
	if err != nil {
		return r, err
	}
	export := cmp.Or(f.export, plugin.Export)
	if export == "" {
		if export, err = defaultExport(running.Exports()); err != nil {
			return r, err
		}
	}
	progress.Update("running", 0, 0)
	r.Result, err = running.Call(ctx, export, input, &f.call)
	return r, err
}

func defaultExport(exports []string) (string, error) {
	switch {
	case len(exports) == 0:
		return "", &host.Error{Code: host.CodeInvalidModule, Message: "the module has no export that can be called"}
	case slices.Contains(exports, "invoke"):
		return "invoke", nil
	case len(exports) == 1:
		return exports[0], nil
	case slices.Contains(exports, "_start"):
		return "_start", nil
	}
	return "", usagef("choose an export with --export: the module has %s", strings.Join(exports, ", "))
}

// callInner calls a tool of a hyper-mcp plugin, under the schemas that it lists.
func (f *runFlags) callInner(ctx context.Context, progress *term.Progress, h *host.Host, plugin *project.Plugin, spec host.Spec, input []byte) (ran, error) {
	tools, err := plugin.List(ctx, h, spec)
	if err != nil {
		return ran{}, err
	}
	inner, err := hypermcp.Pick(tools, f.tool, strings.TrimSuffix(spec.Name, filepath.Ext(spec.Name)))
	if err != nil {
		return ran{}, usagef("%w: name one with --tool", err)
	}
	running, err := plugin.Start(ctx, h, spec)
	if err != nil {
		return ran{}, err
	}
	bound, err := tool.NewInner(running, inner.Name, inner.Contract)
	if err != nil {
		return ran{}, &host.Error{Code: host.CodeInvalidModule, Message: "the plugin's own " + err.Error()}
	}
	progress.Update("running", 0, 0)
	outcome, err := bound.Call(ctx, input, &f.call)
	if outcome.Error != nil {
		outcome.Output, err = nil, outcome.Error
	}
	return ran{Result: outcome.Result, content: outcome.Content}, err
}
