package workshop

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// score runs a try on all dev cases, and fills in its result.
func (d *desk) score(ctx context.Context, t *store.Try, p *rollout.Piece) (*eval.Report, error) {
	report, err := d.Run(ctx, p, "dev cases", d.Dev)
	if err != nil {
		return nil, err
	}
	var errs [3]error
	t.Report, errs[0] = d.store.PutJSON(report)
	t.Scores, errs[1] = d.store.PutJSON(scoresOf(report))
	errs[2] = d.judge(ctx, t, p, report)
	return report, errors.Join(errs[:]...)
}

// maxNamed is how many of the cases that a try won, and lost, it names.
const maxNamed = 10

// judge compares a try that did so on all dev cases with the version that is live now.
func (d *desk) judge(ctx context.Context, t *store.Try, p *rollout.Piece, report *eval.Report) error {
	c, verdict, err := d.Judge(ctx, p, report)
	if err != nil {
		return err
	}
	basis, err := d.Basis(ctx)
	t.TryResult = store.TryResult{Goal: t.Goal, ParentScore: t.ParentScore, Tokens: t.Tokens, Cost: t.Cost}
	if c.Inconclusive || has(verdict, gate.CodeInconclusive) {
		d.inconclusive(t, c.Fault, report)
		return err
	}
	t.Outcome, t.Basis, t.Live = string(Scored), basis, d.Live.ID
	compared(&t.TryResult, c, verdict)
	return err
}

func compared(t *store.TryResult, c gate.Comparison, verdict gate.Verdict) {
	t.Score, t.LiveScore, t.Verdict = rounded(c.Candidate), rounded(c.Live), verdict
	t.Wins, t.Losses, t.Won, t.Lost = len(c.Wins), len(c.Losses), names(c.Wins, maxNamed), names(c.Losses, maxNamed)
	t.Fuel, t.LiveFuel, t.SameOutputs = c.CandidateFuel, c.LiveFuel, c.Cases > 0 && c.Changed == 0
}

// rounded makes two means of the same scores equal, in whatever order they were summed.
func rounded(mean float64) float64 { return math.Round(mean*1e9) / 1e9 }

func has(verdict gate.Verdict, code gate.Code) bool {
	return slices.ContainsFunc(verdict.Reasons, func(r gate.Reason) bool { return r.Code == code })
}

// inconclusive keeps a fault's own words for the operator: they may name a server, or quote it.
func (d *desk) inconclusive(t *store.Try, fault string, report *eval.Report) {
	t.Outcome, t.Fault = string(Inconclusive), fault
	if fault != "" {
		t.Problem = "a model or upstream could not be asked, or the budget for it is spent: try again later, or tell the operator"
		return
	}
	t.Problem = "a scorer failed on the results of the live version, or of a tool that calls this one: tell the operator"
	for _, r := range report.Results {
		for _, s := range r.Scores {
			if s.Error != nil {
				t.Problem = d.scrub.text(fmt.Sprintf("scorer %s failed on case %.60q: %s", s.Scorer, r.ID, s.Error.Message), maxText)
				return
			}
		}
	}
}

// report returns what a referent made of today's dev cases. For a try that was stopped
// it has only some of them. If there can be none, the error matches rollout.ErrRefused.
func (d *desk) report(ctx context.Context, r referent) (report *eval.Report, err error) {
	switch t := r.try; {
	case t == nil && r.version.Module == "", t != nil && t.Outcome == string(Unbuilt):
		return nil, blame(r.id() + " did not build, so it has not run on any case")
	case t == nil:
		return d.Report(ctx, *r.version)
	case t.Grounds != d.Grounds:
		return d.rescore(ctx, t)
	}
	if err := d.store.BlobJSON(r.try.Report, &report); err != nil {
		return nil, err
	}
	d.Arrange(report)
	return report, nil
}

// rescore runs a try again, since the corpus, rubric or live contract has changed.
func (d *desk) rescore(ctx context.Context, t *store.Try) (*eval.Report, error) {
	p, err := d.pieceOf(referent{try: t})
	if err != nil {
		return nil, err
	}
	if t.Fingerprint, err = fingerprintOf(ctx, p); err != nil {
		return nil, err
	}
	report, err := d.score(ctx, t, p)
	if err != nil {
		return nil, err
	}
	t.Grounds = d.Grounds
	return report, d.update(ctx, t)
}

// update stores a try's new result, unless that is an outage's doing.
func (d *desk) update(ctx context.Context, t *store.Try) error {
	if t.Outcome == string(Inconclusive) {
		return nil
	}
	return d.store.Update(ctx, func(tx *store.Tx) error { return tx.Rescore(*t) })
}

// nearestReport is report for a referent or, if that was not run on all dev cases, for
// its nearest ancestor that was. The last resort is the live version.
func (d *desk) nearestReport(ctx context.Context, r referent) (report *eval.Report, err error) {
	for r.try != nil && r.try.Outcome != string(Scored) {
		if r, err = d.find(ctx, r.try.Parent); err != nil {
			return nil, err
		}
	}
	if report, err = d.report(ctx, r); errors.Is(err, rollout.ErrRefused) {
		return d.Report(ctx, d.Live)
	}
	return report, err
}
