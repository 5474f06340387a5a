package main

import (
	"bytes"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/term"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Show a version's changes, and the evidence for it",
		Long: `It gives the source diff, the contract, scores by tag and field, dev cases won and
lost, shadow, history and verdict. It reveals no hidden case.`,
		Example: "  airlock show v2",
		Args:    takes("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := operate(cmd.Context(), a, func(r rollout.Rollout) (*rollout.Details, error) { return r.Show(cmd.Context(), args[0]) })
			if err != nil {
				return err
			}
			return a.print(d, func() { a.printDetails(d) })
		},
	}
}

// printDetails puts the diff first, so that it does not scroll the verdict away.
func (a *app) printDetails(d *rollout.Details) {
	a.stdout.Line("%s, by %s at %s", term.Bold.Of(d.Tool+" "+d.ID), d.Author, localTime(d.Created))
	a.printSource(d)
	a.printContract(d.Contract, d.ContractChanges)
	if d.Evidence != nil && d.Evidence.Dev != nil {
		dev := d.Evidence.Dev
		a.printCases("Won", dev.Won, len(dev.Wins))
		a.printCases("Lost", dev.Lost, len(dev.Losses))
		a.printScores(d.Evidence.Live, dev, d.Hidden)
	}
	if d.Shadow != nil {
		a.printShadow(d.Shadow)
	}
	a.printHeading("History")
	a.printEntries(d.History)
	a.stdout.Line("")
	a.printVerdict(d.Outcome)
	a.printWarnings(d.Warnings)
	a.printNext(a.stepsFrom(d.Outcome)...)
}

func (a *app) printSource(d *rollout.Details) {
	if d.Parent == "" {
		a.printHeading("Source")
	} else {
		a.printHeading("Source, against " + d.Parent)
	}
	if d.Diff == "" {
		a.stdout.Line("  no changes")
	}
	a.stdout.Diff(d.Diff)
}

func (a *app) printContract(c contract.Contract, changes []contract.Change) {
	a.printHeading("Contract")
	var parts term.Table
	addUnlessEmpty(&parts, "description", c.Description)
	addUnlessEmpty(&parts, "input_schema", compact(c.InputSchema))
	addUnlessEmpty(&parts, "output_schema", compact(c.OutputSchema))
	a.stdout.Table(parts)

	table := term.Table{Header: []string{"CHANGE", "WHERE", "WHAT"}}
	for _, each := range changes {
		kind := term.Plain.Of("compatible")
		if each.Breaking {
			kind = term.Red.Of("breaking")
		} else if each.Wording {
			kind = term.Yellow.Of("wording")
		}
		table.Add(kind, each.Path, each.Message)
	}
	a.printTable(table)
}

func compact(schema json.RawMessage) string {
	var out bytes.Buffer
	if json.Compact(&out, schema) != nil {
		return string(schema)
	}
	return out.String()
}

func addUnlessEmpty(t *term.Table, label, text string) {
	if text != "" {
		t.Add(term.Dim.Of(label), text)
	}
}

func (a *app) printCases(verb string, cases []rollout.CaseChange, total int) {
	if len(cases) == 0 {
		return
	}
	a.printHeading(verb + " " + count(total, "dev case"))
	cases = cases[:min(len(cases), maxCases)]
	for i, c := range cases {
		if i > 0 {
			a.stdout.Line("")
		}
		a.stdout.Line("  %s: from %.3f to %.3f", c.ID, c.Live.Score, c.Candidate.Score)
		var table term.Table
		addUnlessEmpty(&table, "  input", excerpt(c.Input))
		addUnlessEmpty(&table, "  expected", excerpt(c.Expected))
		addUnlessEmpty(&table, "  live", answer(c.Live))
		addUnlessEmpty(&table, "  candidate", answer(c.Candidate))
		for _, reason := range c.Candidate.Reasons {
			addUnlessEmpty(&table, "  why", excerpt(reason))
		}
		a.stdout.Table(table)
	}
	a.printMore(total - len(cases))
}

func answer(given rollout.Answer) string {
	if given.Error != "" {
		return "error: " + excerpt(given.Error)
	}
	return excerpt(given.Output)
}

func (a *app) printScores(live string, dev *rollout.DevResults, hidden *rollout.HiddenResults) {
	a.printHeading("Scores, against " + live)
	splits := term.Table{Header: []string{"SPLIT", "CASES", "LIVE", "CANDIDATE", "CHANGE", "GROUPS", "WON", "LOST"}}
	add := func(split string, m gate.Means, groups, won, lost int) {
		splits.Add(split, m.Cases, m.Live, m.Candidate, change(m.Live, m.Candidate), groups, won, lost)
	}
	add("dev", dev.Means, dev.Groups, dev.GroupWins, dev.GroupLosses)
	if hidden != nil {
		add("hidden", hidden.Means, hidden.Groups, hidden.GroupWins, hidden.GroupLosses)
	}
	a.stdout.Table(splits)
	a.stdout.Line("")
	a.stdout.Line("  On dev it had %s, and the live version %d.", count(dev.CandidateErrors, "error"), dev.LiveErrors)
	if hidden != nil {
		a.stdout.Line("  On hidden the sign test gave p = %.3g, and needed at most %.3g.", hidden.P, hidden.Level)
		for _, reason := range hidden.Reasons {
			a.stdout.Block(term.Dim.Of("  - "), reason.Message)
		}
	}
	printLowest(a, []string{"DEV TAG", "CASES", "LIVE", "CANDIDATE", "CHANGE"}, dev.Tags,
		func(m gate.Means) float64 { return m.Candidate - m.Live },
		func(m gate.Means) []any { return []any{m.Cases, m.Live, m.Candidate, change(m.Live, m.Candidate)} })
	printLowest(a, []string{"DEV FIELD (F1)", "LIVE", "CANDIDATE", "CHANGE"}, dev.Fields,
		func(f rollout.FieldChange) float64 { return f.Candidate.F1 - f.Live.F1 },
		func(f rollout.FieldChange) []any {
			return []any{f.Live.F1, f.Candidate.F1, change(f.Live.F1, f.Candidate.F1)}
		})
}

func (a *app) printShadow(s *rollout.ShadowResults) {
	a.printHeading("Shadow, against " + s.Live)
	a.stdout.Line("  %s, with %s.", count(s.Calls, "call"), count(s.Disagreements, "disagreement"))
	if s.Calls == 0 {
		return
	}
	counts := term.Table{Header: []string{"", "LIVE", "CANDIDATE"}}
	counts.Add("errors", s.LiveErrors, s.CandidateErrors)
	counts.Add("invalid results", s.LiveInvalid, s.CandidateInvalid)
	a.printTable(counts)
	for i, example := range s.Examples {
		a.stdout.Line("\n  disagreement %d", i+1)
		var table term.Table
		addUnlessEmpty(&table, "  input", excerpt(example.Input))
		addUnlessEmpty(&table, "  live", excerpt(example.Live))
		addUnlessEmpty(&table, "  candidate", excerpt(example.Candidate))
		a.stdout.Table(table)
	}
}
