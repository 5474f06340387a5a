package improve

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/workshop"
)

// scoring makes an entry with a case for each digit, which gives its score in ninths and its fuel.
func scoring(id, digits string) entry {
	e := entry{Archived: store.Archived{ID: id}}
	for i, digit := range digits {
		e.cases = append(e.cases, workshop.CaseScore{ID: fmt.Sprint(i), Score: float64(digit-'0') / 9, Fuel: int64(digit - '0')})
	}
	return e
}

func TestArchive(t *testing.T) {
	for _, c := range []struct {
		name    string
		goal    workshop.Goal
		offers  string // the live version first
		weights []int
		leader  string
	}{
		{"the live version alone", workshop.GoalScore, "9000", []int{4}, "9000"},
		{"a worse try and an equal one", workshop.GoalScore, "9900 9000 9900", []int{4}, "9900"},
		{"one that dominates", workshop.GoalScore, "9000 9900", []int{0, 4}, "9900"},
		{"specialists", workshop.GoalScore, "90000 99900 90090", []int{0, 2, 1}, "99900"},
		{"undominated, but best on none", workshop.GoalScore, "90 09 22", []int{1, 1}, "90"},
		{"best on none, but on the whole", workshop.GoalScore, "90 09 88", []int{1, 1, 1}, "88"},
		{"less fuel", workshop.GoalSpeed, "555 666 445 951", []int{0, 2, 1}, "445"},
	} {
		offers := strings.Fields(c.offers)
		a := archive{c.goal, []entry{scoring(offers[0], offers[0])}}
		for _, digits := range offers[1:] {
			a.admit(scoring(digits, digits))
		}
		if got := a.weights(); !slices.Equal(got, c.weights) || a.leader().ID != c.leader {
			t.Errorf("%s: the weights are %v and %s leads, want %v and %s", c.name, got, a.leader().ID, c.weights, c.leader)
		}
	}
}

func TestAFlawedTryIsAParentButNeverLeads(t *testing.T) {
	a, e := archive{entries: []entry{scoring("v1", "9000")}}, scoring("t1", "0999")
	e.Flawed = true
	if !a.admit(e) || a.leader().ID != "v1" {
		t.Errorf("%s leads of %v", a.leader().ID, a.tries())
	}
}

func TestParentsAreDrawnByWeight(t *testing.T) {
	a := archive{entries: []entry{scoring("v1", "0000"), scoring("t1", "9990"), scoring("t2", "0009")}}
	drawn, random := map[string]int{}, rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		drawn[a.draw(random).ID]++
	}
	if drawn["v1"] > 0 || drawn["t1"] < 700 || drawn["t2"] < 200 {
		t.Errorf("drew %v, want about 750 of t1 and 250 of t2", drawn)
	}
}

func TestAFullArchiveDropsWhatWasOvertaken(t *testing.T) {
	a := archive{entries: []entry{scoring("v1", strings.Repeat("0", 41)), scoring("specialist", strings.Repeat("0", 40)+"9")}}
	for n := 1; n <= 40; n++ {
		a.admit(scoring(fmt.Sprint("t", n), strings.Repeat("9", n)+strings.Repeat("0", 41-n)))
	}
	if len(a.tries()) != maxArchived || a.index("specialist") < 0 || a.leader().ID != "t40" {
		t.Errorf("it holds %v", a.tries())
	}
	if a.remove("t40"); a.leader().ID != "t39" {
		t.Errorf("%s leads after a dead end", a.leader().ID)
	}
}
