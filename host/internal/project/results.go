package project

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/store"
)

// Scratch reports whether the store goes when the project closes.
func (p *Project) Scratch() bool { return p.scratch != "" }

// serverCalls is how many cases at once may wait for a server or another tool.
const serverCalls = 8

// EvalOptions returns how the rubric has the cases of this corpus run. They name no cache.
func (p *Project) EvalOptions(r *Rubric, c *corpus.Corpus) eval.Options {
	t := r.tool
	opts := eval.Options{Uncertain: t.Uncertain, ReplayOnly: t.Unrecorded == config.Refuse || t.Unrecorded == "" && c.Recorded}
	opts.Judged = slices.ContainsFunc(t.Scorers, func(s config.Scorer) bool { return len(s.Allow.Models) > 0 })
	opts.Waiting = p.waiting(t.Allow, opts.ReplayOnly)
	for _, s := range slices.Concat(t.Scorers, t.Critics) {
		opts.Waiting = max(opts.Waiting, p.waiting(s.Allow, false))
	}
	return opts
}

// waiting is how many calls with these grants it takes to keep busy what they wait for.
func (p *Project) waiting(allow config.Allow, replayed bool) (calls int) {
	if len(allow.HTTP)+len(allow.Tools) > 0 && !replayed {
		calls = serverCalls
	}
	for _, name := range allow.Models {
		if m, ok := p.InForce().Models[name]; ok {
			calls = max(calls, m.Concurrency)
		}
	}
	return calls
}

// Results returns the cache of results, or nil if the store will not last.
func (p *Project) Results() eval.Cache {
	if p.Scratch() {
		return nil
	}
	return storeCache{p.Store.Cache()}
}

// ToolKey is the eval.Options.Key of a module that runs as the rubric's tool.
// It is not for an upstream's tool, whose results never repeat for certain.
func (p *Project) ToolKey(r *Rubric, module store.Hash, c contract.Contract) string {
	t := r.tool
	return p.cacheKey(t.Allow, t.Limits, module, c.Hash(), t.Name, t.Export, t.Declared.Export, t.Inner, t.Args, t.Config, t.Placement, r.reach)
}

// cacheKey identifies a plugin to the cache of results. It is empty for one that
// has a folder, because the trace does not show every look at that.
func (p *Project) cacheKey(allow config.Allow, limits host.Limits, more ...any) string {
	data, err := json.Marshal([]any{program(), p.listGrants(allow), limits, more})
	if err != nil || program() == "" || len(allow.Folders()) > 0 {
		return ""
	}
	return string(store.HashOf(data))
}

// program identifies this build of Airlock, since another may meter or check a
// call differently. It is empty if there is no telling.
var program = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	path, _ := os.Executable() // empty if it fails
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})
