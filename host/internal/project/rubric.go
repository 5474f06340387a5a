package project

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/builtin"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/store"
)

// Rubric is how a tool is scored, read from disk at one moment.
type Rubric struct {
	// Hash changes with whatever in the project, other than the corpus, can
	// change a verdict: each scorer's identity, config, weight, grants and limits,
	// the threshold, and the tool's export, config, grants and limits. A built-in counts by its
	// declared version, and any other scorer by its source.
	Hash store.Hash

	corpus  string
	scorers []config.Scorer
	sources map[string]source.Files // by scorer name; none for a built-in
}

// Rubric reads a tool's rubric. It builds nothing.
func (p *Project) Rubric(t *config.Tool) (*Rubric, error) {
	r := &Rubric{corpus: t.Corpus, scorers: t.Scorers, sources: map[string]source.Files{}}
	scorers := map[string]any{} // by name, so that their order does not count
	for _, s := range t.Scorers {
		var identity string
		if s.Builtin {
			info, _ := builtin.Scorer(s.Use) // config has checked the name
			identity = fmt.Sprintf("%s version %d", info.Name, info.Version)
		} else {
			files, err := p.ReadSource(s.Use, t.Corpus)
			if err != nil {
				return nil, fmt.Errorf("scorer %s: %w", s.Name, err)
			}
			r.sources[s.Name], identity = files, files.Hash()
		}
		scorers[s.Name] = []any{identity, s.Export, s.Config, s.Weight, p.listGrants(s.Allow), listLimits(s.Limits)}
	}
	data, err := json.Marshal([]any{scorers, t.Promote.ScoreThreshold, t.Export, t.Config, p.listGrants(t.Allow), listLimits(t.Limits)})
	if err != nil {
		return nil, err
	}
	if data, err = jsonx.Canonical(data); err != nil {
		return nil, err
	}
	r.Hash = store.HashOf(data)
	return r, nil
}

// listGrants has paths relative to the project, so that moving it changes no hash.
func (p *Project) listGrants(a config.Allow) []any {
	relative := func(mounts map[string]string) map[string]string {
		mounts = maps.Clone(mounts)
		for guest, dir := range mounts {
			if rel, err := filepath.Rel(p.Config.Dir, dir); err == nil && filepath.IsLocal(rel) {
				mounts[guest] = filepath.ToSlash(rel)
			}
		}
		return mounts
	}
	var secrets []string
	for _, s := range a.Secrets {
		secrets = append(secrets, s.Host+" "+s.Header)
	}
	return []any{a.HTTP, secrets, relative(a.Read), relative(a.Write), a.State}
}

// listLimits names each limit, so that adding one to host.Limits does not by
// itself make all stored evidence stale.
func listLimits(l host.Limits) []int64 {
	return []int64{int64(l.Timeout), l.Memory, l.Output, l.Fuel, l.Requests, l.Response, l.Write, l.Files, l.State}
}

// Scorers loads a rubric's scorers. They stay loaded until the project closes.
func (p *Project) Scorers(ctx context.Context, r *Rubric) ([]eval.Scorer, error) {
	var scorers []eval.Scorer
	for _, s := range r.scorers {
		plugin, err := p.scorer(ctx, s, r)
		if err != nil {
			return nil, fmt.Errorf("scorer %s: %w", s.Name, err)
		}
		if !slices.Contains(plugin.Exports(), s.Export) {
			return nil, fmt.Errorf("scorer %s: %s does not export %q", s.Name, s.Use, s.Export)
		}
		scorers = append(scorers, eval.Scorer{Name: s.Name, Plugin: plugin, Export: s.Export, Weight: s.Weight, Config: s.Config})
	}
	return scorers, nil
}

// scorerKey is the same for scorers that can share a plugin. The built-ins have
// no files, and are one module.
func scorerKey(s config.Scorer, files source.Files) string {
	return fmt.Sprintf("%s %#v %#v %#v", files.Hash(), s.Allow, s.Limits, s.Placement)
}

func (p *Project) scorer(ctx context.Context, s config.Scorer, r *Rubric) (*host.Plugin, error) {
	files, makeModule := r.sources[s.Name], builtin.Module
	key := scorerKey(s, files)
	if !s.Builtin {
		makeModule = func() ([]byte, error) { return p.Build(ctx, files, s.Use) }
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if plugin, ok := p.scorers[key]; ok {
		return plugin, nil
	}
	module, err := makeModule()
	if err != nil {
		return nil, err
	}
	spec, err := p.scorerSpec(s, r.corpus)
	if err != nil {
		return nil, err
	}
	plugin, err := p.host.Load(ctx, module, spec)
	if err != nil {
		return nil, err
	}
	p.scorers[key] = plugin
	return plugin, nil
}

// Corpus loads the corpus at path, and checks that t's scorers can score it.
func Corpus(t *config.Tool, path string) (*corpus.Corpus, error) {
	c, err := corpus.Load(path, &corpus.Options{InputSchema: t.Contract.InputSchema, OutputSchema: t.Contract.OutputSchema})
	if err != nil {
		return nil, err
	}
	unlabelled := slices.IndexFunc(c.Cases, func(each corpus.Case) bool { return each.Expected == nil })
	for _, s := range t.Scorers {
		if info, ok := builtin.Scorer(s.Use); ok && info.NeedsExpected && unlabelled >= 0 {
			return nil, fmt.Errorf(`%s:%d: the case has no "expected", which scorer %s needs: label it, or remove it`,
				path, c.Cases[unlabelled].Line, s.Name)
		}
	}
	return c, nil
}
