package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// Promoted reports whether a term began with a promotion: not a rollback or first use.
func Promoted(t store.Term) bool { return !rolledBack(t) && t.Action != string(gate.EventAdopt) }

func rolledBack(t store.Term) bool { return t.Action == string(gate.EventRollBack) }

// Rivals lists where a rollback may lead, best first: the last good version, and the
// pinned one. If it may lead nowhere, it says why. Terms and cycles come newest first.
//
// A version is no rival if a rollback ended its last term, and the watch rolls back
// from a version only once. So it cannot flap, and a person has the last word.
func Rivals(terms []store.Term, cycles []store.Cycle, pinned string) (rivals []string, whyNone string) {
	live := terms[0].Version
	seen := map[string]bool{live: true}
	for i, t := range terms[1:] {
		next := terms[i]
		if t.Version == live && rolledBack(next) && next.Actor == Actor {
			return nil, "a person made it live again after the watch had rolled it back"
		}
		if !seen[t.Version] && !rolledBack(next) && rivals == nil && Streak(cycles[firstOf(cycles, t.Seq):], t.Seq) == 0 {
			rivals = []string{t.Version}
		}
		if !seen[t.Version] && rolledBack(next) && t.Version == pinned {
			pinned = ""
		}
		seen[t.Version] = true
	}
	if pinned != "" && pinned != live && !slices.Contains(rivals, pinned) {
		rivals = append(rivals, pinned)
	}
	if rivals == nil {
		return nil, "there is no good or pinned version to go back to"
	}
	return rivals, ""
}

// firstOf returns the index of a term's latest cycle, or the length if it has none.
func firstOf(cycles []store.Cycle, term int64) int {
	if i := slices.IndexFunc(cycles, func(c store.Cycle) bool { return c.Term == term }); i >= 0 {
		return i
	}
	return len(cycles)
}

// Pair is the scores of the live version and a rival on the same things. With a Count
// of zero they could not be compared.
type Pair struct {
	Live, Rival float64
	Count       int
}

// Contest is how a rival fares against the live version.
type Contest struct {
	Cases, Calls Pair
	// Ratings has each on its own samples. It has the weight that it had in the trouble.
	Ratings Pair
	// Apart means that one of them cannot be run, so that Calls has each on its own traffic.
	Apart bool
}

// margin is the gain that counts even if the rival misses the bar too. Less may be
// only what is left of a difference, in an outage that hurts both.
const margin = 0.05

func (p Pair) gain() float64 {
	if p.Count == 0 {
		return 0
	}
	return p.Rival - p.Live
}

func (p Pair) blend(ratings Pair, weight float64) Pair {
	if ratings.Count > 0 {
		p.Live, p.Rival = blend(p.Live, ratings.Live, weight), blend(p.Rival, ratings.Rival, weight)
	}
	return p
}

func (p Pair) mends(bar float64) bool {
	return p.Count > 0 && (p.gain() > margin-rounding || bar-p.Live > rounding && bar-p.Rival <= rounding)
}

// Better reports whether to roll back. The rival must do better where the trouble
// shows or, if they cannot be compared there, where they can. And it must gain more
// than it loses: the live version was promoted for its score on the cases, which is
// no reason to let it fail every call.
func (c Contest) Better(t Trouble) bool {
	c.Cases, c.Calls = c.Cases.blend(c.Ratings, t.Weight), c.Calls.blend(c.Ratings, t.Weight)
	cases, calls := t.Cases && c.Cases.Count > 0, t.Calls && c.Calls.Count > 0
	if !cases && !calls {
		cases, calls = true, true
	}
	return (cases && c.Cases.mends(t.Bar) || calls && c.Calls.mends(t.Bar)) && c.Cases.gain()+c.Calls.gain() > rounding
}

// String gives the rival's totals against the live version's, to follow its ID.
func (c Contest) String() string {
	var parts []string
	add := func(p Pair, on string) {
		if p.Count > 0 {
			parts = append(parts, fmt.Sprintf("%.3f against %.3f on "+on, p.Rival, p.Live, p.Count))
		}
	}
	add(c.Cases, "the same %d cases")
	if c.Apart {
		add(c.Calls, "its own last %d calls")
	} else {
		add(c.Calls, "the same %d calls")
	}
	if parts == nil {
		return "has no cases or recorded calls to be compared on"
	}
	add(c.Ratings, "its own last %d ratings")
	return "scores " + strings.Join(parts, ", and ")
}
