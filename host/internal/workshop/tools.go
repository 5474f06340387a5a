package workshop

import (
	"context"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// Tool is what a proposer chooses by.
type Tool struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Language    Language `json:"language"`
	Live        string   `json:"live"`
	DevCases    int      `json:"dev_cases"`
	// DevScore is nil until the live version has been scored on today's cases.
	DevScore   *float64   `json:"dev_score"`
	Candidates []Standing `json:"candidates"` // those that wait
	// SplitSpent means that no rewrite can pass on the hidden cases.
	SplitSpent bool `json:"split_spent"`
	// Problem is why the tool cannot be worked on. Other fields may then be empty.
	Problem string `json:"problem,omitempty"`
}

// maxCandidates is how many of a tool's waiting candidates Tools lists.
const maxCandidates = 20

// Tools lists the project's tools by name, but for those that were removed. It runs no case.
func (w Workshop) Tools(ctx context.Context) (_ []Tool, err error) {
	defer w.guard(&err)
	cfg, err := w.config()
	if err != nil {
		return nil, err
	}
	tools := []Tool{}
	for _, name := range cfg.Names() {
		f, err := w.fates(ctx, name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(f.versions, func(v store.Version) bool { return v.State == gate.Live && v.Removed() }) {
			continue
		}
		t := Tool{Name: name, Candidates: []Standing{}}
		if err := w.describe(ctx, &t, f); err != nil {
			t.Problem = w.wordsFor(err)
		}
		tools = append(tools, t)
	}
	return tools, ctx.Err()
}

func (w Workshop) describe(ctx context.Context, t *Tool, f fates) error {
	ctx, d, err := w.open(ctx, t.Name)
	if err != nil {
		return err
	}
	defer d.Close(ctx)
	live, err := d.Version(d.Live)
	if err != nil {
		return err
	}
	t.Description, t.Language, t.Live, t.DevCases = cut(live.Contract().Description, maxText), languageOf(live.Files()), d.Live.ID, len(d.Dev)
	for _, v := range slices.Backward(f.versions) {
		if v.State.Waiting() && len(t.Candidates) < maxCandidates {
			t.Candidates = append(t.Candidates, f.standing(v, d.scrub))
		}
	}
	if t.DevScore, err = d.DevScore(ctx, d.Live); err != nil {
		return err
	}
	_, t.SplitSpent, err = d.Ledger(ctx)
	return err
}
