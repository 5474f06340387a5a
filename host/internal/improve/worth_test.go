package improve

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/workshop"
)

// solving gets the first n of 40 cases right.
func solving(n int) entry { return scoring("v", strings.Repeat("9", n)+strings.Repeat("0", 40-n)) }

func TestWhatIsWorthAnAttempt(t *testing.T) {
	grouped := solving(20)
	for i := range grouped.cases {
		grouped.cases[i].Group = "one"
	}
	for _, c := range []struct {
		name          string
		contest       contest
		try           entry
		midway, atEnd bool
	}{
		{"too few wins", contest{live: solving(0)}, solving(5), false, false},
		{"just enough", contest{live: solving(0)}, solving(6), false, true},
		{"a wide margin", contest{live: solving(0)}, solving(16), true, true},
		{"a worn ledger", contest{live: solving(0), ledger: gate.Ledger{Fails: 10}}, solving(11), false, false},
		{"wins in one group", contest{live: grouped}, solving(40), false, false},
		{"as good as one that waits", contest{live: solving(0), rivals: []rival{{solving(20), true}}}, solving(20), false, false},
		{"just ahead of one that waits", contest{live: solving(0), rivals: []rival{{solving(20), true}}}, solving(22), false, true},
		{"just ahead of one that failed", contest{live: solving(0), rivals: []rival{{solving(20), false}}}, solving(24), false, false},
		{"well ahead of one that failed", contest{live: solving(0), rivals: []rival{{solving(20), false}}}, solving(25), true, true},
		{"a little less fuel", contest{goal: workshop.GoalSpeed, live: solving(20)}, solving(19), false, false},
		{"a tenth less fuel", contest{goal: workshop.GoalSpeed, live: solving(20)}, solving(18), true, true},
		{"no faster than one that waits", contest{goal: workshop.GoalSpeed, live: solving(20), rivals: []rival{{solving(10), true}}}, solving(10), false, false},
	} {
		midway, atEnd := c.contest.objection(c.try, false), c.contest.objection(c.try, true)
		if (midway == "") != c.midway || (atEnd == "") != c.atEnd {
			t.Errorf("%s: the objections are %q midway and %q at the end", c.name, midway, atEnd)
		}
	}
}

func TestDeadEnds(t *testing.T) {
	if !(rival{solving(36), false}).deadEnd() || (rival{solving(35), false}).deadEnd() || (rival{solving(40), true}).deadEnd() {
		t.Error("a dead end is one that was turned away with under 5 groups left to win")
	}
}
