package rollout

import (
	"cmp"
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// SplitAll is both splits together.
const SplitAll = "all"

// EvalOptions say what to evaluate. The zero value is the live version on the
// tool's whole corpus.
type EvalOptions struct {
	Source string // a path to evaluate in place of the live version
	Corpus string // a path to use in place of the tool's corpus
	Split  string // "all", "dev" or "hidden"
	// Against is what to compare with: the ID of a version or of a saved run, or "live".
	Against  string
	NoCache  bool // take nothing from the cache
	Critique bool // run the critics on the outputs that do not pass
	// Tokens and Cost replace the budget in airlock.yaml, unless they are 0.
	Tokens int64
	Cost   float64
}

// Evaluation is the result of Eval or Score. It holds every case, so unless its
// split is dev it is for the operator only.
type Evaluation struct {
	Tool           string      `json:"tool"`
	Version        string      `json:"version,omitempty"` // empty if a path was evaluated
	Split          string      `json:"split"`
	Threshold      float64     `json:"threshold"`
	BelowThreshold bool        `json:"below_threshold"`
	Run            string      `json:"run,omitempty"` // the ID of the saved results
	Spent          model.Spent `json:"spent"`         // on models, by the tool, scorers and critics
	Queued         int         `json:"queued"`        // findings that critics added to the queue
	Against        *Paired     `json:"against,omitempty"`
	*eval.Report
	Warnings []string `json:"warnings"`
}

// Failed reports whether the score is under the threshold, or cannot be trusted.
func (e *Evaluation) Failed() bool { return e.BelowThreshold || e.Inconclusive }

// rounding is the shortfall that a sum of scores may have and still reach a threshold.
const rounding = 1e-9

// Eval scores a tool on a corpus. It spends nothing from the ledger.
func (r Rollout) Eval(ctx context.Context, name string, opts EvalOptions) (*Evaluation, error) {
	t, err := r.Project.Entry(ctx, name)
	if err != nil {
		return nil, err
	}
	if t.Corpus = cmp.Or(opts.Corpus, t.Corpus); t.Corpus == "" {
		return nil, fmt.Errorf("%s has no corpus: set tools.%[1]s.corpus in %s, or name one with --corpus", name, config.FileName)
	}
	x, err := r.beginExam(ctx, t, opts)
	if err != nil {
		return nil, err
	}
	defer x.stopLoading()
	if !t.Declared.InputSchema { // then the plugin may bring the one that types the cases
		if _, err := r.live(ctx, t); err != nil {
			return nil, err
		}
	}
	if err := x.read(r.Project.Cases); err != nil {
		return nil, err
	}
	live, err := r.live(ctx, t)
	if err != nil {
		return nil, err
	}
	if opts.Corpus == "" {
		if err := r.noteChangesOn(ctx, x.g); err != nil {
			return nil, err
		}
	}
	s, err := r.evalSubject(ctx, x.g, live, opts.Source)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if x.Warnings = append(x.Warnings, r.drift(t, live)...); opts.Source != "" {
		return x.hold(ctx, s)
	}
	x.Version = live.ID
	e, err := x.hold(ctx, s)
	if err != nil {
		return nil, err
	}
	return e, r.keepScores(ctx, x.g, live, e.Report)
}

func (r Rollout) evalSubject(ctx context.Context, g *grounds, live store.Version, source string) (subject, error) {
	t := g.tool
	if source == "" {
		r.progress("loading", 0, 0)
		s, err := r.subjectFor(ctx, g, live)
		if err != nil {
			return s, examined("the live version of "+t.Name, err)
		}
		return s, nil
	}
	d, err := r.draftAt(source, live, t.Corpus)
	if err != nil {
		return subject{}, err
	}
	d.trust.Sealed = r.sealed(g)
	loaded, err := r.load(ctx, t, d)
	if err != nil {
		return subject{}, examined(source, err)
	}
	return subject{loaded, store.HashOf(d.module)}, nil
}

// subject is a tool to be scored. The zero value is none, for cases that bring
// their own outputs.
type subject struct {
	*project.Loaded
	module store.Hash
}

func (r Rollout) subjectOf(ctx context.Context, t *config.Tool, v store.Version) (subject, error) {
	loaded, err := r.Project.LoadVersion(ctx, t, v)
	return subject{loaded, v.Module}, err
}

// subjectFor is subjectOf for a version that will run only on the cases of g.
func (r Rollout) subjectFor(ctx context.Context, g *grounds, v store.Version) (subject, error) {
	loaded, err := r.Project.LoadTrusted(ctx, g.tool, v, project.Trust{Origin: v.Origin, Candidate: v.State != gate.Live, Sealed: r.sealed(g)})
	return subject{loaded, v.Module}, err
}

// sealed reports whether only recordings answer the tool on its cases.
func (r Rollout) sealed(g *grounds) bool { return r.Project.EvalOptions(g.rubric, g.corpus).ReplayOnly }

// run scores a subject on cases, and reports progress under stage. An upstream's
// outage makes the report inconclusive, as a model's does.
func (r Rollout) run(ctx context.Context, g *grounds, stage string, s subject, cases []corpus.Case, opts eval.Options) (*eval.Report, error) {
	if s.Loaded != nil && s.ServedOnly() {
		return nil, notRunnable(g.tool)
	}
	r.progress(stage, 0, len(cases))
	scorers, err := r.Project.Scorers(ctx, g.rubric)
	if err != nil {
		return nil, err
	}
	opts.Progress = func(done, total int) { r.progress(stage, done, total) }
	var scored *tool.Tool
	if s.Loaded != nil {
		if scored = s.Tool; !s.IsRemote() {
			opts.Key = r.Project.ToolKey(g.rubric, s.module, s.Contract)
		}
	}
	var outage project.Outage
	report, err := eval.Run(outage.In(ctx), scored, scorers, cases, &opts)
	if err == nil && outage.Err() != nil {
		report.Fault, report.Inconclusive, report.Stopped = cmp.Or(report.Fault, outage.Err().Error()), true, false
	}
	return report, err
}

// preload starts to load a rubric's scorers, so that run need not wait so long
// for them. Whatever goes wrong, run meets again.
func (r Rollout) preload(ctx context.Context, rubric *project.Rubric) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = r.Project.Scorers(ctx, rubric)
	}()
	return func() {
		cancel()
		<-done
	}
}
