package workshop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/jsonx"
)

const (
	// fewCases is the size of the cascade's first step.
	fewCases = 8
	// cheapFuel is about a second of a processor's time.
	cheapFuel = 1e9
)

// cascade runs the try on a few cases, and reports whether it is worth all of them.
// If not, the try has its result.
func (j *job) cascade(ctx context.Context, parent *eval.Report) (goesOn bool, err error) {
	if j.Goal == GoalSpeed {
		return j.faster(ctx, parent)
	}
	return j.better(ctx, parent)
}

// better looks for a gain on a spread of the cases that the parent fails. A rewrite
// may mend only a kind of failure that those miss, so where calls are cheap the
// rest have their turn before it is stopped.
func (j *job) better(ctx context.Context, parent *eval.Report) (bool, error) {
	var failed []int
	for i, r := range parent.Results {
		if gate.Differ(r.Score, 1) {
			failed = append(failed, i)
		}
	}
	if len(failed) == 0 || len(j.Dev) <= fewCases {
		return true, nil
	}
	failed = spread(parent.Results, failed, string(j.try.Fingerprint))
	for picked := first(failed, fewCases); ; picked = failed {
		report, err := j.runOn(ctx, picked)
		if err != nil {
			return false, err
		}
		for n, r := range report.Results {
			if was := parent.Results[picked[n]].Score; r.Score > was && gate.Differ(r.Score, was) && !report.Inconclusive {
				return true, nil
			}
		}
		cheap := !j.Waits() && !report.Inconclusive && report.Timeouts == 0 && report.Fuel.Mean*float64(len(failed)) < cheapFuel
		if len(picked) == len(failed) || !cheap {
			return false, j.stop(report, fmt.Sprintf("it does no better than its parent on any of %d cases that the parent fails", len(picked)))
		}
	}
}

// faster holds the try to the live version's outputs, and to less than the parent's
// fuel, on the cases that take the parent most.
func (j *job) faster(ctx context.Context, parent *eval.Report) (bool, error) {
	live, err := j.Report(ctx, j.Live)
	if err != nil {
		return false, err
	}
	var picked []int
	for i, r := range parent.Results {
		if r.Error == nil && r.Fuel > 0 && live.Results[i].Error == nil {
			picked = append(picked, i)
		}
	}
	if len(picked) == 0 || len(j.Dev) <= fewCases || live.Inconclusive {
		return true, nil
	}
	slices.SortStableFunc(picked, func(a, b int) int { return cmp.Compare(parent.Results[b].Fuel, parent.Results[a].Fuel) })
	picked = first(picked, fewCases)
	report, err := j.runOn(ctx, picked)
	if err != nil {
		return false, err
	}
	var was, now int64
	for n, r := range report.Results {
		if r.Error != nil || !jsonx.Equal(r.Output, live.Results[picked[n]].Output) {
			return false, j.stop(report, fmt.Sprintf("on case %.60q it does not give the live version's output", r.ID))
		}
		was, now = was+parent.Results[picked[n]].Fuel, now+r.Fuel
	}
	if now >= was {
		return false, j.stop(report, fmt.Sprintf("on the %d cases that take its parent most fuel, it takes %d against the parent's %d", len(picked), now, was))
	}
	return true, nil
}

// runOn runs the try on the dev cases that have these indexes.
func (j *job) runOn(ctx context.Context, picked []int) (*eval.Report, error) {
	cases := make([]corpus.Case, len(picked))
	for n, i := range picked {
		cases[n] = j.Dev[i]
	}
	return j.desk.Run(ctx, j.piece, "a few dev cases", cases)
}

// stop ends the try after a step of the cascade.
func (j *job) stop(report *eval.Report, why string) (err error) {
	j.try.Outcome, j.try.Problem = string(Cut), why+", so it was not run on the rest"
	if i := slices.IndexFunc(report.Results, func(r eval.Result) bool { return r.Error != nil }); i >= 0 {
		r := report.Results[i]
		j.try.Problem += j.scrub.text(fmt.Sprintf(". It failed on %d of the cases that were run; on %.60q: %s", report.Errors, r.ID, r.Error.Message), maxText)
	}
	if report.Inconclusive {
		j.inconclusive(&j.try, report.Fault, report)
	}
	j.try.Report, err = j.store.PutJSON(report)
	return err
}
