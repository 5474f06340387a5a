package eval

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/gate"
)

// Pairing compares a run with another, case by case.
type Pairing struct {
	Cases      int      `json:"cases"`      // that both have
	Score      float64  `json:"score"`      // the other's mean on those
	Difference float64  `json:"difference"` // above 0 if this run is the better
	Interval   Interval `json:"interval"`   // of Difference

	// The cases on which this run scores higher, lower and the same.
	Wins   int `json:"wins"`
	Losses int `json:"losses"`
	Ties   int `json:"ties"`
	// P is the two-sided p-value of an exact sign test, in which a group counts once.
	P float64 `json:"p"`

	Changed []Change `json:"changed"` // the wins and losses, worst loss first
}

// Change is a case on which two runs scored differently.
type Change struct {
	ID     string          `json:"id"`
	Split  corpus.Split    `json:"split,omitempty"`
	Before float64         `json:"before"`           // the other run's score
	After  float64         `json:"after"`            // this run's
	Output json.RawMessage `json:"output,omitempty"` // the other run's; none if it failed
}

// Pair compares the results of two runs on the same cases, in the same order.
func Pair(before, after []Result) (Pairing, error) {
	c, err := gate.Compare(scoresOnly(before), scoresOnly(after))
	if err != nil {
		return Pairing{}, err
	}
	p := Pairing{
		Cases: c.Cases, Score: c.Live, Difference: c.Candidate - c.Live,
		Wins: len(c.Wins), Losses: len(c.Losses), Ties: c.Cases - len(c.Wins) - len(c.Losses),
		P:       min(2*gate.SignTest(max(c.GroupWins, c.GroupLosses), min(c.GroupWins, c.GroupLosses)), 1),
		Changed: []Change{},
	}
	var gains sample // moved from -1..1 to 0..1
	byGroup(after, func(group, i int) {
		was, now := &before[i], &after[i]
		gains.add(group, (now.Score-was.Score+1)/2)
		if gate.Differ(was.Score, now.Score) {
			p.Changed = append(p.Changed, Change{ID: now.ID, Split: now.Split, Before: was.Score, After: now.Score, Output: was.Output})
		}
	})
	moved := gains.interval()
	p.Interval = Interval{2*moved.Low - 1, 2*moved.High - 1}
	slices.SortStableFunc(p.Changed, func(a, b Change) int { return cmp.Compare(a.After-a.Before, b.After-b.Before) })
	return p, nil
}

func scoresOnly(results []Result) gate.Run {
	run := gate.Run{Cases: make([]gate.Case, len(results))}
	for i := range results {
		run.Cases[i] = gate.Case{ID: results[i].ID, Group: results[i].Group, Score: results[i].Score}
	}
	return run
}
