package rollout

import (
	"cmp"
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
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
	NoCache  bool // run everything again, and keep nothing
	Critique bool // run the critics on the cases that fail
	// Tokens and Cost replace the budget in airlock.yaml, unless they are 0.
	Tokens int64
	Cost   float64
}

// Evaluation is the result of Eval. It holds every case, so unless its split is
// dev it is for the operator only.
type Evaluation struct {
	Tool           string  `json:"tool"`
	Version        string  `json:"version,omitempty"` // empty if a path was evaluated
	Split          string  `json:"split"`
	Threshold      float64 `json:"threshold"`
	BelowThreshold bool    `json:"below_threshold"`
	Run            string  `json:"run,omitempty"` // the ID of the saved results
	Queued         int     `json:"queued"`        // cases that critics added to the queue
	Against        *Paired `json:"against,omitempty"`
	*eval.Report
	Warnings []string `json:"warnings"`
}

// Failed reports whether the score is under the threshold, or cannot be trusted.
func (e *Evaluation) Failed() bool { return e.BelowThreshold || e.Inconclusive }

// rounding is the shortfall that a sum of scores may have and still reach a threshold.
const rounding = 1e-9

// Eval scores a tool on a corpus. It spends nothing from the ledger.
func (r Rollout) Eval(ctx context.Context, name string, opts EvalOptions) (*Evaluation, error) {
	opts.Split = cmp.Or(opts.Split, SplitAll)
	g, cases, err := r.evalCases(name, opts)
	if err != nil {
		return nil, err
	}
	live, err := r.live(ctx, g.tool)
	if err != nil {
		return nil, err
	}
	subject, err := r.evalSubject(ctx, g.tool, live, opts)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	report, err := r.run(ctx, g, "scoring", subject, cases, eval.Options{})
	if err != nil {
		return nil, err
	}
	threshold := g.tool.Promote.ScoreThreshold
	e := &Evaluation{
		Tool: name, Split: opts.Split, Report: report, Warnings: r.drift(g.tool, live),
		Threshold: threshold, BelowThreshold: threshold-report.Score > rounding,
	}
	if opts.Source == "" {
		e.Version = live.ID
		if err := r.keepScores(ctx, g, live, report); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (r Rollout) evalCases(name string, opts EvalOptions) (*grounds, []corpus.Case, error) {
	split := corpus.Split(opts.Split)
	if split != SplitAll && split != corpus.Dev && split != corpus.Hidden {
		return nil, nil, fmt.Errorf("there is no split %.60q: use all, dev or hidden", split)
	}
	t, err := r.Project.Current(name)
	if err != nil {
		return nil, nil, err
	}
	if t.Corpus = cmp.Or(opts.Corpus, t.Corpus); t.Corpus == "" {
		return nil, nil, fmt.Errorf("%s has no corpus: set tools.%[1]s.corpus in %s, or name one with --corpus", name, config.FileName)
	}
	g, err := r.groundsOn(t)
	if err != nil {
		return nil, nil, err
	}
	if split == SplitAll {
		return g, g.corpus.Cases, nil
	}
	cases := g.corpus.Only(split)
	if len(cases) == 0 {
		return nil, nil, fmt.Errorf("%s has no %s cases: add some, or use --split all", t.Corpus, split)
	}
	return g, cases, nil
}

func (r Rollout) evalSubject(ctx context.Context, t *config.Tool, live store.Version, opts EvalOptions) (*project.Loaded, error) {
	if opts.Source == "" {
		r.progress("loading", 0, 0)
		loaded, err := r.Project.LoadVersion(ctx, t, live)
		if err != nil {
			return nil, examined("the live version of "+t.Name, err)
		}
		return loaded, nil
	}
	d, err := r.draftAt(opts.Source, live, t.Corpus)
	if err != nil {
		return nil, err
	}
	loaded, err := r.load(ctx, t, d)
	if err != nil {
		return nil, examined(opts.Source, err)
	}
	return loaded, nil
}

// run scores a loaded tool on cases, and reports progress under stage.
func (r Rollout) run(ctx context.Context, g *grounds, stage string, subject *project.Loaded, cases []corpus.Case, opts eval.Options) (*eval.Report, error) {
	r.progress(stage, 0, len(cases))
	scorers, err := r.Project.Scorers(ctx, g.rubric)
	if err != nil {
		return nil, err
	}
	opts.Progress = func(done, total int) { r.progress(stage, done, total) }
	return eval.Run(ctx, subject.Tool, scorers, cases, &opts)
}
