package main

import (
	"fmt"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

// printAlone gives the dev results of a candidate whose live version cannot be run.
func (a *app) printAlone(alone *rollout.AloneResults) {
	if alone == nil {
		return
	}
	a.printHeading("Scores, with nothing to compare")
	a.stdout.Line("  It scored %.3f on %s, with %s.", alone.Score, count(alone.Cases, "dev case"), count(alone.Errors, "error"))
	failed := alone.Failed[:min(len(alone.Failed), maxCases)]
	for _, c := range failed {
		a.stdout.Line("\n  %s: %.3f", c.ID, c.Score)
		var table term.Table
		addUnlessEmpty(&table, "  input", term.Clip(c.Input, maxNote))
		addUnlessEmpty(&table, "  expected", term.Clip(c.Expected, maxNote))
		addUnlessEmpty(&table, "  candidate", answer(c.CaseAnswer))
		a.stdout.Table(table)
	}
	a.printMore(alone.Failures - len(failed))
}

// printCallers gives the dev results of the tools that call a candidate's.
func (a *app) printCallers(callers []rollout.CallerResults) {
	if len(callers) == 0 {
		return
	}
	table := term.Table{Header: []string{"CALLER", "DEV CASES", "LIVE", "CANDIDATE", "CHANGE", "WON", "LOST"}}
	for _, c := range callers {
		a.printCases(fmt.Sprintf("Its caller %s lost", c.Tool), c.Lost, len(c.Losses))
		table.Add(c.Tool+" "+c.Version, c.Cases, c.Live, c.Candidate, change(c.Live, c.Candidate), len(c.Wins), len(c.Losses))
	}
	a.printHeading("Tools that call it")
	a.stdout.Table(table)
}
