package improve

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/workshop"
)

// Every attempt on the hidden split lowers the level of those that follow, a pass too,
// and gains that are sent together need fewer wins than the same gains sent one by one.
// So in the middle of a run, a best is sent only once it has stood for some rounds, and
// its dev result would pass with a wide margin.
const (
	standsFor = 5
	margin    = 1000
	// clearly is the p-value at which one candidate is taken to be better than another.
	clearly = 0.05
)

// rival is a candidate that the gate has seen, and that a new one must improve on.
type rival struct {
	entry
	waiting bool // or else it was turned away
}

// contest is all that decides whether a try is worth proposing.
type contest struct {
	goal   workshop.Goal
	live   entry
	rivals []rival
	ledger gate.Ledger
}

// objection says why a try should not be proposed, or nothing if it should. At its last
// chance it needs no margin, and may replace a waiting candidate for any gain.
func (c contest) objection(e entry, lastChance bool) string {
	if c.goal == workshop.GoalSpeed {
		return c.notFaster(e)
	}
	level := c.ledger.Level()
	if !lastChance {
		level /= margin
	}
	if wins, losses := duel(e, c.live); gate.SignTest(wins, losses) > level {
		return fmt.Sprintf("it won %d and lost %d dev groups against %s, and with those losses the hidden split takes %d wins",
			wins, losses, c.live.ID, c.ledger.WinsNeeded(losses))
	}
	for _, r := range c.rivals {
		switch {
		case gate.SignTest(duel(e, r.entry)) <= clearly:
		case !r.waiting:
			return fmt.Sprintf("it is not clearly better than %s, which was turned away", r.ID)
		case !lastChance || !better(c.goal, e.mark(), r.mark()):
			return fmt.Sprintf("it is not clearly better than %s, which is waiting", r.ID)
		}
	}
	return ""
}

func (c contest) notFaster(e entry) string {
	for _, r := range append([]rival{{entry: c.live}}, c.rivals...) {
		if 10*float64(e.mark().Fuel) > 9*float64(r.mark().Fuel) {
			return fmt.Sprintf("it does not use 10%% less fuel than %s", r.ID)
		}
	}
	return ""
}

// duel counts the groups that x wins and loses against y, as the gate would.
func duel(x, y entry) (wins, losses int) {
	c, _ := gate.Compare(y.run(), x.run()) // they are scored on the same cases
	return c.GroupWins, c.GroupLosses
}

func (e entry) run() (run gate.Run) {
	for _, c := range e.cases {
		run.Cases = append(run.Cases, gate.Case{ID: c.ID, Group: c.Group, Score: c.Score})
	}
	return run
}

// deadEnd reports whether a rival was turned away with so little left to mend on dev that
// nothing could be clearly better. It has most likely learnt the cases by heart.
func (r rival) deadEnd() bool {
	perfect := entry{cases: slices.Clone(r.cases)}
	for i := range perfect.cases {
		perfect.cases[i].Score = 1
	}
	return !r.waiting && gate.SignTest(duel(perfect, r.entry)) > clearly
}

// barred reports whether a try's verdict is one that its descendants would share, so
// that it is no use even as a parent.
func barred(v workshop.Verdict) bool {
	return slices.ContainsFunc(v.Reasons, func(r gate.Reason) bool {
		return slices.Contains([]gate.Code{gate.CodeQuotesInputs, gate.CodeAddressesJudge, gate.CodeNewDenial, gate.CodeTimeouts}, r.Code)
	})
}

// flawed reports whether the gate has more against a try than that it is not good enough yet.
func flawed(v workshop.Verdict) bool {
	return !v.Worth && slices.ContainsFunc(v.Reasons, func(r gate.Reason) bool {
		return r.Code != gate.CodeBetter && r.Code != gate.CodeNoBetter && r.Code != gate.CodeSplitSpent
	})
}
