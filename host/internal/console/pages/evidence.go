package pages

import (
	"cmp"
	"encoding/json"
	"html/template"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/report/chart"
	"github.com/airlock/airlock/host/internal/report/diff"
	"github.com/airlock/airlock/host/internal/rollout"
)

// contest is a row of a table that sets the candidate beside the live version.
type contest struct {
	Name string
	gate.Means
	Interval  *eval.Interval // nil if it is not known
	Won, Lost int            // groups
	reach     float64
}

// Change is above 0 if the candidate is the better.
func (c contest) Change() float64 { return c.Candidate - c.Live }

// Chart needs an Interval.
func (c contest) Chart() (template.HTML, error) {
	return chart.Change{Value: c.Change(), Low: c.Interval.Low, High: c.Interval.High, Reach: c.reach}.SVG()
}

func contestOf(name string, d *rollout.DevResults) contest {
	return contest{Name: name, Means: d.Means, Interval: d.Interval, Won: d.GroupWins, Lost: d.GroupLosses}
}

// Splits are dev, hidden if it got that far, and the dev cases of the tools that call it.
func (v versionView) Splits() (rows []contest) {
	if v.Dev == nil {
		return nil
	}
	rows = []contest{contestOf("Dev", v.Dev)}
	if h := v.Hidden; h != nil {
		rows = append(rows, contest{Name: "Hidden", Means: h.Means, Interval: h.Interval, Won: h.GroupWins, Lost: h.GroupLosses})
	}
	for _, c := range v.Evidence.Callers {
		rows = append(rows, contestOf("Its caller "+c.Tool, c.DevResults))
	}
	reach := 0.05
	for _, row := range rows {
		if row.Interval != nil {
			reach = max(reach, math.Abs(row.Interval.Low), math.Abs(row.Interval.High))
		}
	}
	for i := range rows {
		rows[i].reach = 1.1 * reach
	}
	return rows
}

// Headline is the hidden split if there is one, since no proposer could fit to it.
func (v versionView) Headline() *contest {
	switch rows := v.Splits(); {
	case rows == nil:
		return nil
	case v.Hidden != nil:
		return &rows[1]
	default:
		return &rows[0]
	}
}

// Tags are the dev tags, the worst change first.
func (v versionView) Tags() some[contest] {
	return worstFirst(v.Dev.Tags, func(m gate.Means) gate.Means { return m })
}

// Fields are the F1 scores of the output's fields, the worst change first.
func (v versionView) Fields() some[contest] {
	return worstFirst(v.Dev.Fields, func(f rollout.FieldChange) gate.Means { return gate.Means{Live: f.Live.F1, Candidate: f.Candidate.F1} })
}

func worstFirst[T any](all map[string]T, means func(T) gate.Means) some[contest] {
	var rows []contest
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, contest{Name: name, Means: means(all[name])})
	}
	slices.SortStableFunc(rows, func(a, b contest) int { return cmp.Compare(a.Change(), b.Change()) })
	return first(maxRows, rows)
}

// Tally draws the dev cases won, tied and lost.
func (v versionView) Tally() (template.HTML, error) {
	won, lost := len(v.Dev.Wins), len(v.Dev.Losses)
	return chart.Tally{Wins: won, Ties: v.Dev.Cases - won - lost, Losses: lost}.SVG()
}

// maxWins is how many of them a page shows. It shows every loss that the evidence has.
const maxWins = 5

// column is cases that were all won, or all lost.
type column struct {
	Title string
	Won   bool
	Total int
	some[changedCase]
}

// Columns start with the losses, which matter more.
func (v versionView) Columns() []column {
	won := columnOf("Won", first(maxWins, v.Dev.Won).Shown, len(v.Dev.Wins))
	won.Won = true
	columns := []column{columnOf("Lost", v.Dev.Lost, len(v.Dev.Losses)), won}
	for _, c := range v.Evidence.Callers {
		if len(c.Losses) > 0 {
			columns = append(columns, columnOf("Its caller "+c.Tool+" lost", c.Lost, len(c.Losses)))
		}
	}
	return columns
}

func columnOf(title string, cases []rollout.CaseChange, total int) column {
	c := column{Title: title, Total: total}
	for _, each := range cases {
		c.Shown = append(c.Shown, changedCase{each})
	}
	c.More = total - len(c.Shown)
	return c
}

type changedCase struct{ rollout.CaseChange }

// Sides sets the two outputs side by side.
func (c changedCase) Sides() sides {
	side := func(a rollout.CaseAnswer) string {
		if a.Error != "" {
			return "error: " + a.Error
		}
		return a.Output
	}
	return sides{"Live", side(c.Live), "Candidate", side(c.Candidate), c.Expected}
}

// sides are two values to compare, and the label that both aim at, if there is one.
type sides struct{ LeftName, Left, RightName, Right, Label string }

const maxDiffRows = 20

// Table has the places where they differ. It is empty unless both are whole JSON of one
// shape, and they are then shown as they are.
func (s sides) Table() (template.HTML, error) {
	if !json.Valid([]byte(s.Left)) || !json.Valid([]byte(s.Right)) || strings.TrimSpace(s.Left)[0] != strings.TrimSpace(s.Right)[0] {
		return "", nil
	}
	return diff.Values([]byte(s.Left), []byte(s.Right), maxDiffRows).Beside([]byte(s.Label), s.LeftName, s.RightName)
}
