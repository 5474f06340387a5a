package rollout

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// upstreamDraft stands for the tool that an entry's "upstream" names.
func (r Rollout) upstreamDraft(t *config.Tool) (*draft, error) {
	u, err := r.Project.UpstreamOf(t)
	return &draft{files: u.Files(), contract: t.Contract, trust: project.Trust{Origin: project.OriginUpstream}}, err
}

// upstream returns the tool that the draft stands for, if it is an upstream's.
func (d *draft) upstream() (project.UpstreamTool, bool) {
	u, ok := project.UpstreamIn(d.files)
	return u, ok && d.trust.Origin == project.OriginUpstream
}

// upstreamDrift warns when the entry names another upstream's tool than the one
// that is live. Whether the server still lists the same contract is for an audit.
func (r Rollout) upstreamDrift(t *config.Tool, live store.Version, stored source.Files) []string {
	was, ok := project.UpstreamIn(stored)
	if named, err := r.Project.UpstreamOf(t); !ok || err != nil || named == was {
		return []string{}
	}
	return []string{fmt.Sprintf("%s names another tool for %s than the live version, %s, which is %s: airlock propose %[2]s proposes it, if the entry has no source",
		config.FileName, t.Name, live.ID, was)}
}

// servedOnly reports whether a version is an upstream's tool that is not run on cases.
// It starts no server.
func (r Rollout) servedOnly(ctx context.Context, t *config.Tool, v store.Version) bool {
	if !r.Project.IsUpstream(v) {
		return false
	}
	loaded, err := r.Project.LoadVersion(ctx, t, v)
	if err != nil {
		return false
	}
	defer loaded.Close()
	return loaded.ServedOnly()
}

// notRunnable says why an upstream's tool is not run on cases. It matches tool.ErrNotSent.
func notRunnable(t *config.Tool) error {
	advice := fmt.Sprintf("it is not declared read-only. If calling it changes nothing, set tools.%s.read_only to true", t.Name)
	if t.Confirm {
		advice = "it is marked confirm"
	}
	return fmt.Errorf("%s cannot be run on cases: %w, since %s. --source can still score a rewrite", t.Name, tool.ErrNotSent, advice)
}

// AloneResults are how a candidate did on the dev split, where the live version is
// an upstream's tool that cannot be run.
type AloneResults struct {
	Cases        int     `json:"cases"`
	Score        float64 `json:"score"`
	Errors       int     `json:"errors"`
	Inconclusive bool    `json:"inconclusive,omitempty"`
	// Failures counts the cases that it did not pass, and Failed details up to 50.
	Failures int          `json:"failures"`
	Failed   []FailedCase `json:"failed"`
}

// FailedCase is a dev case that a candidate did not pass; see CaseChange.
type FailedCase struct {
	ID       string `json:"id"`
	Input    string `json:"input"`
	Expected string `json:"expected,omitempty"`
	CaseAnswer
}

// alone scores the candidate on dev, against a live version that gets nothing right.
func (t *trial) alone(ctx context.Context, cases []corpus.Case) (gate.Comparison, error) {
	absent := &eval.Report{Results: make([]eval.Result, len(cases))}
	for i, c := range cases {
		absent.Results[i].ID = c.ID
	}
	opts := t.options(t.g)
	opts.MaxTimeouts = absent.TimeoutLimit()
	report, err := t.run(ctx, t.g, "dev cases, candidate", t.candidateTool, cases, opts)
	if err != nil {
		return gate.Comparison{}, err
	}
	t.evidence.Alone = aloneResults(report)
	if err := t.keepScores(ctx, t.g, t.candidate, report); err != nil {
		return gate.Comparison{}, err
	}
	return eval.Compare(absent, report)
}

func aloneResults(report *eval.Report) *AloneResults {
	a := &AloneResults{Cases: len(report.Results), Score: report.Score, Errors: report.Errors, Inconclusive: report.Inconclusive, Failed: []FailedCase{}}
	for _, result := range report.Results {
		if result.Passed {
			continue
		}
		if a.Failures++; a.Failures <= maxCaseChanges {
			a.Failed = append(a.Failed, FailedCase{result.ID, store.Excerpt(string(result.Input)), store.Excerpt(string(result.Expected)), answerOf(result)})
		}
	}
	return a
}
