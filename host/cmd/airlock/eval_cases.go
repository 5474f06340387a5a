package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/report"
	"github.com/airlock/airlock/host/internal/report/diff"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

// How much the terminal shows of one case's diff.
const (
	maxDiffRows = 3
	maxWhy      = 72  // columns of a reason above a diff, which often says the same
	maxPlace    = 32  // columns of a path
	maxSide     = 100 // bytes of a value
	maxInline   = 48  // bytes of two values that share a line
)

func (a *app) printWorst(v report.View) {
	title := "WORST CASES"
	if !v.Elsewhere {
		title = "WORST " + strings.ToUpper(strings.Replace(v.Split, rollout.SplitAll, "dev", 1)) + " CASES"
	}
	worst, total := v.Worst(maxCases, func(r *eval.Result) bool {
		return (r.Score < 1 || !r.Passed) && report.OutcomeOf(r) != report.NotRun
	})
	table := term.Table{Header: []string{title, "SCORE", "WHY"}}
	for _, r := range worst {
		switch why := report.Why(r); {
		case r.Output == nil:
			table.Add(r.ID, r.Score, term.Clip(why, maxNote))
		case r.Expected == nil:
			table.Add(r.ID, r.Score, term.Clip(why, maxNote))
			table.Note(term.Dim.Of("got "), term.Plain.Of(term.Cut(string(r.Output), maxSide)))
		default:
			table.Add(r.ID, r.Score, term.Clip(why, maxWhy))
			noteDiff(&table, diff.Values(r.Expected, r.Output, maxDiffRows))
		}
	}
	a.printTable(table)
	a.printMore(total - len(worst))
}

// noteDiff puts short values side by side, and long ones one above the other.
func noteDiff(table *term.Table, d diff.Diff) {
	width := 0
	for _, row := range d.Rows {
		width = max(width, utf8.RuneCountInString(placeOf(row)))
	}
	for _, row := range d.Rows {
		want, wantBytes := styledSide(row.Left, term.Green)
		got, gotBytes := styledSide(row.Right, term.Red)
		first := append([]term.Styled{term.Plain.Of(term.Pad(placeOf(row), width)), term.Dim.Of("expected ")}, want...)
		if wantBytes+gotBytes <= maxInline {
			table.Note(slices.Concat(first, []term.Styled{term.Dim.Of(", got ")}, got)...)
			continue
		}
		table.Note(first...)
		table.Note(append([]term.Styled{term.Dim.Of(term.Pad("", width) + "     got ")}, got...)...)
	}
	if d.More > 0 {
		table.Note(term.Dim.Of("and " + count(d.More, "more difference")))
	}
}

func placeOf(row diff.Row) string {
	if row.Place() == "" {
		return ""
	}
	return term.Clip(row.Place(), maxPlace) + "  "
}

func styledSide(spans []diff.Span, changed term.Style) (parts []term.Styled, bytes int) {
	if spans == nil {
		return []term.Styled{term.Dim.Of("nothing")}, 0
	}
	for _, span := range spans {
		if bytes > maxSide {
			break
		}
		part := term.Plain.Of(term.Cut(span.Text, maxSide-bytes))
		if span.Changed {
			part.Style = changed
		}
		parts, bytes = append(parts, part), bytes+len(span.Text)
	}
	return parts, bytes
}

func (a *app) printCritiques(v report.View) {
	criticised, total := v.Worst(maxCases, func(r *eval.Result) bool { return len(r.Critiques) > 0 })
	table := term.Table{Header: []string{"CRITIC", "CASE", "CONFIDENCE", "FINDING"}}
	for _, r := range criticised {
		for _, f := range r.Critiques {
			confidence := term.Plain.Of(fmt.Sprintf("%.2f", f.Confidence))
			if f.LowConfidence {
				confidence.Style = term.Yellow
			}
			table.Add(f.Critic, r.ID, confidence, term.Clip(strings.Join(report.Objections(f), "; "), maxNote))
		}
	}
	a.printTable(table)
	a.printMore(total - len(criticised))
}

// printScorerErrors shows hidden cases too, since nothing can be scored until
// each of these is mended.
func (a *app) printScorerErrors(v report.View) {
	table, failures := term.Table{Header: []string{"FAILED SCORER", "CASE", "ERROR"}}, 0
	for _, r := range v.Results {
		for _, s := range r.Scores {
			if s.Error == nil {
				continue
			}
			if failures++; failures <= maxCases {
				table.Add(s.Scorer, r.ID, excerpt(s.Error.Message))
			}
		}
	}
	a.printTable(table)
	a.printMore(failures - maxCases)
}

func (a *app) printLargestChanges(v report.View) {
	if v.Against == nil {
		return
	}
	losses, wins := v.Changes(maxCases)
	table := term.Table{Header: []string{"LARGEST CHANGES", "BEFORE", "NOW", "CHANGE"}}
	for _, c := range append(losses, wins[:min(len(wins), max(maxCases-len(losses), 2))]...) {
		table.Add(c.ID, c.Before, c.After, change(c.Before, c.After))
	}
	a.printTable(table)
}
