package pages

import (
	"fmt"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/compare"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

// figure is one that each version has.
type figure struct {
	Name, Live, Candidate string
	Worse                 bool
}

func counts(name string, live, candidate int) figure {
	return figure{Name: name, Live: term.Grouped(int64(live)), Candidate: term.Grouped(int64(candidate))}
}

func faults(name string, live, candidate int) figure {
	f := counts(name, live, candidate)
	f.Worse = candidate > live
	return f
}

// ShadowFigures leave out what was not measured.
func (v versionView) ShadowFigures() []figure {
	t := v.Shadow
	rows := []figure{faults("Errors", t.LiveErrors, t.CandidateErrors), faults("Invalid results", t.LiveInvalid, t.CandidateInvalid)}
	if t.LiveEmpty+t.CandidateEmpty > 0 {
		rows = append(rows, faults("Alone in being empty", t.LiveEmpty, t.CandidateEmpty))
	}
	if live, candidate := t.Means(); t.Scored > 0 {
		rows = append(rows, figure{"Label-free score", fmt.Sprintf("%.3f", live), fmt.Sprintf("%.3f", candidate), tone(candidate-live) == "bad"})
	}
	if n := int64(t.Measured); n > 0 {
		rows = append(rows,
			figure{Name: "Mean fuel", Live: term.Grouped(t.LiveFuel / n), Candidate: term.Grouped(t.CandidateFuel / n)},
			figure{Name: "Mean time", Live: term.Duration(t.LiveTime / time.Duration(n)), Candidate: term.Duration(t.CandidateTime / time.Duration(n))})
	}
	return rows
}

// CanaryFigures are of different calls for each version, so more errors need not be worse.
func (v versionView) CanaryFigures() []figure {
	live, candidate := v.Canary.Live, v.Canary.Candidate
	return []figure{
		counts("Calls", live.Calls, candidate.Calls), counts("Errors", live.Errors, candidate.Errors), counts("Invalid results", live.Invalid, candidate.Invalid),
	}
}

// ShadowFields are where the versions disagreed.
func (v versionView) ShadowFields() some[store.Field] { return first(maxRows, v.Shadow.Fields) }

// examples are calls on which the versions differed in one way.
type examples struct {
	kind, Title string
	some[example]
}

type example struct{ store.Example }

// Sides sets the two results, or writes, side by side.
func (e example) Sides() sides {
	return sides{LeftName: "Live", Left: e.Live, RightName: "Candidate", Right: e.Candidate}
}

// exampleKinds has the gravest first.
var exampleKinds = []examples{
	{kind: compare.KindError, Title: "Only the candidate failed"},
	{kind: compare.KindWrites, Title: "Captured writes that differ"},
	{kind: compare.KindUncompared, Title: "Captured writes with nothing to compare"},
	{kind: compare.KindEmpty, Title: "Results that went empty"},
	{kind: compare.KindScore, Title: "Scores that differ"},
	{kind: compare.KindDisagreement, Title: "Disagreements"},
	{kind: compare.KindIncomparable, Title: "Calls that could not be compared"},
}

// ShadowExamples has only the kinds that were seen.
func (v versionView) ShadowExamples() []examples {
	kinds := slices.Clone(exampleKinds)
	for i := range kinds {
		var all []example
		for _, e := range v.Shadow.Examples {
			if e.Kind == kinds[i].kind {
				all = append(all, example{e})
			}
		}
		kinds[i].some = first(maxRows, all)
	}
	return only(kinds, func(k examples) bool { return len(k.Shown) > 0 })
}
