package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/improve"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

// The size of the curve, in characters.
const (
	curveRows    = 5
	curveColumns = 60
)

func (a *app) printImproved(s improve.Summary) {
	why := s.Stop
	if s.Problem != "" {
		why += " (" + shorten(s.Problem) + ")"
	}
	a.stdout.Block(term.Bold.Of(fmt.Sprintf("Run %s on %s stopped: ", s.ID, s.Tool)), why)
	a.printCurve(s)

	var facts term.Table
	if s.Start.ID != "" {
		facts.Add("Best on dev", fmt.Sprintf("%s (%s), from %s (%s)", merit(s.Goal, s.Best), s.Best.ID, merit(s.Goal, s.Start), s.Start.ID))
	}
	facts.Add("Kept", fmt.Sprintf("%d of %s (%.0f%%), in %s", s.Kept, count(s.Rewrites, "rewrite"), 100*s.Acceptance, count(s.Rounds, "round")))
	facts.Add("Spent", spending(s.Spent)+", in "+duration(s.Elapsed))
	for _, sent := range s.Sent {
		facts.Add("Proposed", fmt.Sprintf("%s as %s, after round %d: %s", sent.Try, sent.Version, sent.Round, passOrFail(sent)))
	}
	if s.Unsent != "" {
		facts.Add("Not proposed", s.Best.ID+": "+s.Unsent)
	}
	facts.Add("Live", s.Live)
	for _, c := range s.Waiting {
		facts.Add("Waiting", fmt.Sprintf("%s, in %s", c.ID, c.State))
	}
	a.printTable(facts)
	if s.SplitSpent {
		a.stdout.Line("\nThe hidden split is spent. Add new cases to the corpus, and then rotate it.")
	}
	a.printNext(a.stepsAfterImprove(s)...)
}

func passOrFail(s store.Sent) string {
	if s.Passed() {
		return "passed"
	}
	return "failed"
}

func (a *app) stepsAfterImprove(s improve.Summary) (steps []step) {
	if n := len(s.Waiting); n > 0 {
		newest := s.Waiting[n-1]
		steps = append(steps, a.step("see the diff and the evidence", "show", newest.ID))
		steps = append(steps, a.stepsFrom(rollout.Outcome{ID: newest.ID, Tool: s.Tool, State: newest.State})...)
	}
	if slices.ContainsFunc(s.Sent, func(sent store.Sent) bool { return sent.Version == s.Live && sent.State == gate.Live }) {
		steps = append(steps, a.step("write the live source to the project", "checkout", s.Tool))
	}
	switch {
	case s.SplitSpent:
		steps = append(steps, a.step("start a new hidden split, on the new cases", "corpus", "rotate", s.Tool))
	case improve.Unfinished(s.Improvement):
		steps = append(steps, a.step("resume, with the same flags as before", "improve", s.Tool))
	case s.Stop != improve.StopTarget && s.Goal == config.GoalSpeed:
		steps = append(steps, a.step("go on from the best tries", "improve", s.Tool, "--goal", s.Goal))
	case s.Stop != improve.StopTarget:
		steps = append(steps, a.step("go on from the best tries", "improve", s.Tool))
	}
	if s.Rewrites > 0 {
		steps = append(steps, a.step("see what was tried", "tries", s.Tool))
	}
	return steps
}

// printCurve draws the best after each round, unless that never changed.
func (a *app) printCurve(s improve.Summary) {
	marks := []store.Mark{s.Start}
	for _, round := range s.Curve {
		marks = append(marks, round.Best)
	}
	height := func(m store.Mark) float64 {
		if s.Goal == config.GoalSpeed {
			return float64(m.Fuel)
		}
		return m.Score
	}
	byHeight := func(x, y store.Mark) int { return cmp.Compare(height(x), height(y)) }
	low, high := slices.MinFunc(marks, byHeight), slices.MaxFunc(marks, byHeight)
	if !gate.Differ(height(low), height(high)) {
		return
	}
	var shares []float64
	for _, m := range marks {
		shares = append(shares, (height(m)-height(low))/(height(high)-height(low)))
	}
	labels := map[int]string{0: merit(s.Goal, high), curveRows - 1: merit(s.Goal, low)}
	rows, margin := plot(shares), len(labels[0])
	a.stdout.Line("")
	for i, row := range rows {
		a.stdout.Line("  %s |%s", fmt.Sprintf("%*s", margin, labels[i]), term.Green.Of(row))
	}
	last := fmt.Sprintf("round %d", len(s.Curve))
	a.stdout.Line("  %s", fmt.Sprintf("%*s  0%*s", margin, "", curveColumns-1, last))
}

// plot draws values from 0 to 1 as columns, in eighths of a row. Zero is one eighth.
func plot(shares []float64) (rows []string) {
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	for below := curveRows - 1; below >= 0; below-- {
		var row []rune
		for column := range curveColumns {
			at := column * len(shares) / curveColumns
			if column == curveColumns-1 {
				at = len(shares) - 1
			}
			filled := 1 + int(shares[at]*(8*curveRows-1)) - 8*below
			row = append(row, eighths[min(max(filled, 0), 8)])
		}
		rows = append(rows, strings.TrimRight(string(row), " "))
	}
	return rows
}

// merit is what a run with that goal looks at.
func merit(goal string, m store.Mark) string {
	if goal == config.GoalSpeed {
		return grouped(m.Fuel) + " fuel"
	}
	return fmt.Sprintf("%.3f", m.Score)
}

func spending(u model.Usage) string {
	return fmt.Sprintf("%s tokens, %s", grouped(u.Tokens), term.Dollars(u.Cost))
}

func (a *app) improveHistory(ctx context.Context, name string) error {
	runs, err := operate(ctx, a, func(r rollout.Rollout) ([]store.Improvement, error) { return improve.History(ctx, r, name) })
	if err != nil {
		return err
	}
	return a.print(map[string]any{"runs": runs}, func() {
		if len(runs) == 0 {
			a.stdout.Line("There has been no run yet: airlock improve %s starts one.", cmp.Or(name, "TOOL"))
		}
		table := term.Table{Header: []string{"RUN", "STARTED", "TOOL", "ROUNDS", "FROM", "BEST", "COST", "STOP", "PROPOSED"}}
		for _, run := range runs {
			var proposed []string
			for _, sent := range run.Sent {
				proposed = append(proposed, sent.Version+" "+passOrFail(sent))
			}
			table.Add(run.ID, localTime(run.Started), run.Tool, run.Rounds, merit(run.Goal, run.Start), merit(run.Goal, run.Best),
				term.Dollars(run.Spent.Cost), cmp.Or(run.Stop, "unfinished"), strings.Join(proposed, ", "))
		}
		a.stdout.Table(table)
	})
}
