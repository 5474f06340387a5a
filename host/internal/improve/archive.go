package improve

import (
	"math/rand/v2"
	"slices"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/workshop"
)

// maxArchived bounds the tries that are scored again when the corpus or rubric changes.
const maxArchived = 24

// entry is a version or a try, with how it does on each dev case.
type entry struct {
	store.Archived
	cases workshop.CaseScores
}

func (e entry) mark() store.Mark {
	m := store.Mark{ID: e.ID}
	for _, c := range e.cases {
		m.Score += c.Score
		m.Fuel += c.Fuel
	}
	m.Score /= float64(max(len(e.cases), 1))
	return m
}

// pairsWith reports whether both were scored on the same cases.
func (e entry) pairsWith(other entry) bool {
	return slices.EqualFunc(e.cases, other.cases, func(a, b workshop.CaseScore) bool { return a.ID == b.ID })
}

// archive holds the live version and then the tries that were once the best on some
// case, oldest first. One that has been overtaken stays while there is room, since what
// overtook it may prove a dead end. All entries are scored on the same cases.
type archive struct {
	goal    workshop.Goal
	entries []entry
}

func (a *archive) live() entry { return a.entries[0] }

// beats reports whether x is better than y on one case.
func (a *archive) beats(x, y workshop.CaseScore) bool {
	return better(a.goal, store.Mark{Score: x.Score, Fuel: x.Fuel}, store.Mark{Score: y.Score, Fuel: y.Fuel})
}

func better(goal workshop.Goal, x, y store.Mark) bool {
	if goal == workshop.GoalSpeed {
		return x.Fuel < y.Fuel
	}
	return x.Score > y.Score && gate.Differ(x.Score, y.Score)
}

// covers reports whether x is as good as y on every case.
func (a *archive) covers(x, y entry) bool {
	for i := range x.cases {
		if a.beats(y.cases[i], x.cases[i]) {
			return false
		}
	}
	return true
}

// leader is the best over all cases of those that have no flaw. A tie goes to the older.
func (a *archive) leader() entry {
	best := a.live()
	for _, e := range a.entries[1:] {
		if !e.Flawed && better(a.goal, e.mark(), best.mark()) {
			best = e
		}
	}
	return best
}

// front lists the entries that no other dominates, and of equal ones the oldest.
func (a *archive) front() (front []int) {
	for i, e := range a.entries {
		dominated := false
		for j, other := range a.entries {
			dominated = dominated || j != i && a.covers(other, e) && (j < i || !a.covers(e, other))
		}
		if !dominated {
			front = append(front, i)
		}
	}
	return front
}

// weights counts, for each entry of the front, the cases on which it is the best. A
// case on which they all tie tells nothing, and is left out. The leader has at least 1.
func (a *archive) weights() []int {
	weights, front := make([]int, len(a.entries)), a.front()
	for c := range a.live().cases {
		best := slices.DeleteFunc(slices.Clone(front), func(i int) bool {
			return slices.ContainsFunc(front, func(j int) bool { return a.beats(a.entries[j].cases[c], a.entries[i].cases[c]) })
		})
		if len(best) == len(front) && len(front) > 1 {
			continue
		}
		for _, i := range best {
			weights[i]++
		}
	}
	leader := a.index(a.leader().ID)
	weights[leader] = max(weights[leader], 1)
	return weights
}

func (a *archive) index(id string) int {
	return slices.IndexFunc(a.entries, func(e entry) bool { return e.ID == id })
}

// draw picks a parent, with a chance in proportion to its weight.
func (a *archive) draw(random *rand.Rand) entry {
	var lots []int
	for i, weight := range a.weights() {
		lots = append(lots, slices.Repeat([]int{i}, weight)...)
	}
	return a.entries[lots[random.IntN(len(lots))]]
}

// admit keeps a try that could be drawn as a parent. If the archive is full, the oldest
// of those with the least weight makes room.
func (a *archive) admit(e entry) (kept bool) {
	last := len(a.entries)
	a.entries = append(a.entries, e)
	weights := a.weights()
	if weights[last] == 0 {
		a.entries = a.entries[:last]
		return false
	}
	if last > maxArchived {
		weights[a.index(a.leader().ID)] = len(e.cases) + 1
		least := 1 + slices.Index(weights[1:last], slices.Min(weights[1:last]))
		a.entries = slices.Delete(a.entries, least, least+1)
	}
	return true
}

// remove leaves the live version alone.
func (a *archive) remove(id string) {
	if i := a.index(id); i > 0 {
		a.entries = slices.Delete(a.entries, i, i+1)
	}
}

func (a *archive) tries() []store.Archived {
	tries := []store.Archived{}
	for _, e := range a.entries[1:] {
		tries = append(tries, e.Archived)
	}
	return tries
}
