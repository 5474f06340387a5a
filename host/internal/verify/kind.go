package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/foreign"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/tool"
)

// Kind is what a plugin is for.
type Kind string

// The kinds of plugin.
const (
	Tool   Kind = "tool"
	Scorer Kind = "scorer"
	Critic Kind = "critic"
)

// Kinds lists them all.
var Kinds = []Kind{Tool, Scorer, Critic}

var usualExport = map[Kind]string{Tool: "invoke", Scorer: "score", Critic: "critique"}

// bind settles the kind and the export. A plugin that lacks the export gives a *host.Error.
func (v *verifier) bind(ctx context.Context) (guessed bool, err error) {
	if v.Inner != "" {
		v.Kind = Tool
		v.tool, err = tool.NewInner(v.Plugin, v.Inner, v.Contract)
		v.Export = v.Inner
		return false, err
	}
	if v.Kind == "" {
		if guessed, err = v.findKind(ctx); err != nil {
			return false, err
		}
	}
	exports := v.Plugin.Exports()
	v.Export = cmp.Or(v.Export, foreign.Extras{}.ExportFor(usualExport[v.Kind], exports))
	bound, err := tool.New(v.Plugin, v.Export, v.Contract) // which checks the export and the schemas of any kind
	if v.Kind == Tool {
		v.tool = bound
	}
	return guessed, err
}

// findKind goes by what the module shows. But a script has all the usual exports,
// and another module may have none, so then it goes by an answer.
func (v *verifier) findKind(ctx context.Context) (guessed bool, err error) {
	survey, _ := foreign.Examine(v.Module) // it has loaded
	kinds := slices.DeleteFunc(slices.Clone(Kinds), func(k Kind) bool {
		return v.Export != "" && v.Export != usualExport[k] || v.Export == "" && !slices.Contains(survey.Kinds, string(k))
	})
	if len(kinds) == 1 {
		v.Kind = kinds[0]
		return false, nil
	}
	if len(kinds) > 1 {
		if v.Kind, err = v.guess(ctx, usualExport[kinds[0]]); !slices.Contains(kinds, v.Kind) {
			v.Kind = kinds[0]
		}
		return true, err
	}
	if v.Export == "" {
		if v.Export, err = plainExport(v.Plugin.Exports()); err != nil {
			return false, err
		}
	}
	v.Kind, err = v.guess(ctx, v.Export)
	return true, err
}

func plainExport(exports []string) (string, error) {
	switch {
	case len(exports) == 0:
		return "", &host.Error{Code: host.CodeInvalidModule, Message: "the module has no export that can be called"}
	case len(exports) == 1:
		return exports[0], nil
	case slices.Contains(exports, "_start"):
		return "_start", nil
	}
	return "", fmt.Errorf("choose an export with --export: the module has %.40q", exports[:min(len(exports), 10)])
}

// guess offers an export a case. One that fails on it is taken for a tool's.
func (v *verifier) guess(ctx context.Context, export string) (Kind, error) {
	request := v.caseRequest(madeUpCases[0])
	if v.Input != nil {
		request = v.Input
	} else if len(v.Cases) > 0 && v.Cases[0].Expected != nil {
		c := v.Cases[0]
		request = v.caseRequest(sample{input: c.Input, output: c.Expected, expected: c.Expected})
	}
	var r reply
	err := r.callPlugin(ctx, v.Plugin, export, request, &host.CallOptions{Offline: true, Seed: usualSeed})
	return kindOf(r.Output), err
}

// kindOf takes an answer that is meant for a score or critique for one, valid or not.
func kindOf(answer []byte) Kind {
	switch value, _ := jsonx.Decode(answer); value := value.(type) {
	case nil, string, []any:
	case map[string]any:
		has := func(key string) bool { _, ok := value[key]; return ok }
		if has("score") {
			return Scorer
		}
		if has("confidence") || has("missing") || has("wrong") {
			return Critic
		}
	default:
		return Scorer
	}
	return Tool
}
