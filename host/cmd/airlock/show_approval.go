package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) printProvenance(d *rollout.Details) {
	p := d.Provenance
	var facts term.Table
	if d.Origin != store.OriginOperator && d.Kind != gate.KindRewrite || p != (rollout.Provenance{}) {
		addUnlessEmpty(&facts, "origin", d.Origin)
	}
	addUnlessEmpty(&facts, "run", p.Run)
	addUnlessEmpty(&facts, "try", p.Try)
	if p.Tokens > 0 || p.Cost > 0 {
		addUnlessEmpty(&facts, "spent", fmt.Sprintf("%d tokens, $%.4g", p.Tokens, p.Cost))
	}
	if p.Unconfined {
		addUnlessEmpty(&facts, "confined", "no: its proposer could read the project")
	}
	addUnlessEmpty(&facts, "called by", strings.Join(d.Callers, ", "))
	if facts.Len() == 0 {
		return
	}
	a.printHeading("Proposal")
	a.stdout.Table(facts)
	if p.Note != "" {
		a.stdout.Block(term.Dim.Of("  its proposer says: "), p.Note)
	}
}

func (a *app) printCritique(c *rollout.Critique) {
	a.printHeading("Critics")
	a.stdout.Line("  They saw %d of the %s unlike the live version's, and flagged %d.", c.Seen, count(c.Differing, "dev output"), len(c.Flagged))
	for _, name := range slices.Sorted(maps.Keys(c.Failed)) {
		a.stdout.Block(term.Red.Of("  failed: "), name+": "+excerpt(c.Failed[name]))
	}
	for _, flagged := range c.Flagged[:min(len(c.Flagged), maxCases)] {
		a.stdout.Line("\n  %s", flagged.ID)
		var table term.Table
		addUnlessEmpty(&table, "  input", term.Clip(flagged.Input, maxNote))
		addUnlessEmpty(&table, "  candidate", term.Clip(flagged.Output, maxNote))
		for _, finding := range flagged.Findings {
			addUnlessEmpty(&table, "  finding", term.Clip(finding, maxNote))
		}
		a.stdout.Table(table)
	}
	a.printMore(len(c.Flagged) - maxCases)
}

func changesTable(changes []store.Entry) term.Table {
	table := term.Table{Header: []string{"SEEN", "CHANGE"}}
	for _, e := range changes {
		table.Add(localTime(e.Time), e.Reason)
	}
	return table
}

// printRecentChanges gives the latest few.
func (a *app) printRecentChanges(changes []store.Entry) {
	a.printTable(changesTable(changes[max(len(changes)-maxRows, 0):]))
	a.printMore(len(changes) - maxRows)
}

// printNewTools lists those that wait for a person, and returns what to do about the first.
func (a *app) printNewTools(tools []rollout.Candidate) []step {
	if len(tools) == 0 {
		return nil
	}
	table := term.Table{Header: []string{"ID", "NAME", "STATE", "BY", "WHY"}}
	for _, t := range tools {
		note := candidateNote(t)
		if t.State == gate.Live {
			note = "it is approved, but has no entry yet, and so is not served"
		}
		table.Add(t.ID, t.Tool, styledState(t.State), t.Author, note)
	}
	a.printHeading("New tools")
	a.stdout.Table(table)
	return []step{a.step("see the source of "+tools[0].Tool, "show", tools[0].ID), a.step("add it to the project", "approve", tools[0].ID)}
}
