package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

func mean(score float64, count int) store.Mean { return store.Mean{Score: score, Count: count} }

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		figures      store.Figures
		verdict      string
		cases, calls bool
	}{
		"nothing":            {store.Figures{}, Idle, false, false},
		"too little":         {store.Figures{Traffic: mean(0, 9), Feedback: mean(0, 4)}, Idle, false, false},
		"at the threshold":   {store.Figures{Corpus: mean(0.8-1e-12, 3)}, Good, false, false},
		"cases":              {store.Figures{Corpus: mean(0.7, 3), Traffic: mean(1, 50)}, Under, true, false},
		"calls":              {store.Figures{Corpus: mean(1, 3), Traffic: mean(0.7, 10)}, Under, false, true},
		"feedback":           {store.Figures{Corpus: mean(1, 3), Feedback: mean(0.2, 5)}, Under, false, false},
		"a fault hides it":   {store.Figures{Traffic: mean(0, 50), Fault: "x"}, Inconclusive, false, false},
		"a fault is no pass": {store.Figures{Traffic: mean(1, 50), Fault: "x"}, Inconclusive, false, false},
	} {
		c.figures.Threshold = 0.8
		if verdict, trouble := Judge(c.figures); verdict != c.verdict || trouble.Cases != c.cases || trouble.Calls != c.calls {
			t.Errorf("%s: got %s, %+v", name, verdict, trouble)
		}
	}
}

// cyclesOf reads verdicts by their first letters, newest first. Capitals are of term 1,
// and the others of term 2. A dash is idle.
func cyclesOf(letters string) (cycles []store.Cycle) {
	for _, letter := range strings.Split(letters, "") {
		c := store.Cycle{Term: 2, Verdict: map[string]string{"g": Good, "u": Under, "i": Inconclusive, "-": Idle}[strings.ToLower(letter)]}
		if letter != strings.ToLower(letter) {
			c.Term = 1
		}
		cycles = append(cycles, c)
	}
	return cycles
}

func TestStreaks(t *testing.T) {
	for letters, want := range map[string]struct {
		streak int
		blind  bool
	}{"": {}, "uuu": {3, false}, "uugu": {2, false}, "uiu-u": {3, false}, "guu": {}, "uUU": {1, false}, "iiu": {1, true}, "iI": {}, "igi": {}} {
		if streak, blind := Streak(cyclesOf(letters), 2), Blind(cyclesOf(letters), 2); streak != want.streak || blind != want.blind {
			t.Errorf("%q: got %d, %v", letters, streak, blind)
		}
	}
}

func TestBursts(t *testing.T) {
	for counts, want := range map[[2]int]bool{{0, 0}: false, {4, 4}: false, {5, 5}: true, {5, 25}: true, {5, 26}: false, {199, 1000}: false} {
		if _, got := Bursts(config.Watch{}.WithDefaults().Burst, store.CallCounts{Errors: counts[0], Calls: counts[1]}); got != want {
			t.Errorf("%d of %d: got %v", counts[0], counts[1], got)
		}
	}
}

func TestOneCaller(t *testing.T) {
	// A letter is a caller, and a capital one its failed call.
	for history, want := range map[string]bool{
		"AAAAAbbbbbccccc": true, "AAAAAbbbbbbbbb": false, "AAAAAaaaaaaaaaa": false, "AAAACbbbbbbbbbb": false, "bbbbbbbbbb": false,
	} {
		var calls []store.Call
		for _, letter := range strings.Split(history, "") {
			caller := strings.ToLower(letter)
			calls = append(calls, store.Call{Caller: caller, Status: map[bool]string{true: "ok", false: "failed"}[letter == caller]})
		}
		if got := OneCaller(calls); got != want {
			t.Errorf("%s: got %v", history, got)
		}
	}
}

// termsOf reads a history, oldest first. "<" marks a person's rollback, and "!" the watch's.
func termsOf(history string) (terms []store.Term) {
	for i, step := range strings.Fields(history) {
		term := store.Term{Seq: int64(i + 1), Version: strings.TrimLeft(step, "<!"), Act: store.Act{Actor: "ada", Action: "approve"}}
		if step != term.Version {
			term.Action = "roll_back"
		}
		if step[0] == '!' {
			term.Actor = Actor
		}
		terms = append([]store.Term{term}, terms...)
	}
	return terms
}

func TestRivals(t *testing.T) {
	for _, c := range []struct{ history, cycles, pinned, want string }{
		{"a", "", "a", ""},
		{"a b", "", "a", "a"},
		{"a b c", "", "a", "b a"},
		{"a b c", "", "c", "b"},
		{"a b c", "ug", "c", "a"},  // b ended under the threshold
		{"a b c", "igu", "c", "b"}, // b had recovered
		{"a b c", "uU", "a", "a"},  // only as the pinned one
		{"a b c", "uU", "c", ""},
		{"a b !a", "", "b", ""},
		{"a b <a", "", "b", ""},
		{"a b c !b", "", "a", "a"},
		{"a b !a c", "", "a", "a"},
		{"a b !a b", "", "a", ""},
		{"a b <a b", "", "a", "a"},
		{"a b <a <b", "", "a", ""},
	} {
		rivals, whyNone := Rivals(termsOf(c.history), cyclesOf(c.cycles), c.pinned)
		if got := strings.Join(rivals, " "); got != c.want || (whyNone == "") != (got != "") {
			t.Errorf("%+v: got %q, %q", c, got, whyNone)
		}
	}
}

func TestBetter(t *testing.T) {
	onCases, onCalls, byFeedback := Trouble{Cases: true, Bar: 0.88}, Trouble{Calls: true, Bar: 0.8}, Trouble{Bar: 0.88}
	for name, c := range map[string]struct {
		trouble      Trouble
		cases, calls Pair
		want         bool
	}{
		"nothing to compare":              {onCalls, Pair{}, Pair{}, false},
		"just reaches the threshold":      {onCases, Pair{0.87, 0.88, 9}, Pair{}, true},
		"far better, though under":        {onCases, Pair{0.2, 0.5, 9}, Pair{}, true},
		"an outage on the cases":          {onCases, Pair{0.4, 0.42, 9}, Pair{}, false},
		"an outage on the calls":          {onCalls, Pair{0.7, 0.9, 9}, Pair{0, 0, 9}, false},
		"worse on cases, mends the calls": {onCalls, Pair{0.9, 0.7, 9}, Pair{0, 1, 9}, true},
		"loses more than it gains":        {onCalls, Pair{0.9, 0.5, 9}, Pair{0.75, 1, 9}, false},
		"the errors do not recur":         {onCalls, Pair{}, Pair{0.99, 1, 100}, false},
		"no recorded calls, better cases": {onCalls, Pair{0.5, 0.9, 9}, Pair{}, true},
		"feedback alone":                  {byFeedback, Pair{0.9, 0.9, 9}, Pair{1, 1, 9}, false},
		"feedback, and better calls":      {byFeedback, Pair{0.9, 0.9, 9}, Pair{0.9, 1, 9}, true},
	} {
		if got := (Contest{Cases: c.cases, Calls: c.calls}).Better(c.trouble); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestDue(t *testing.T) {
	at := func(clock string) time.Time {
		parsed, err := time.Parse("02 15:04:05", clock)
		if err != nil {
			t.Fatal(err)
		}
		return parsed.AddDate(2026, 0, 0)
	}
	for _, c := range []struct {
		ran, started, now string
		want              bool
	}{
		{"01 00:00:01", "01 00:00:00", "01 05:59:59", false},
		{"01 00:00:01", "01 00:00:00", "01 06:00:00", true},
		{"01 00:00:01", "09 10:00:00", "09 10:00:59", false},
		{"01 00:00:01", "09 10:00:00", "09 10:01:00", true},
		{"09 10:01:00", "09 10:00:00", "09 10:01:03", false},
	} {
		if got := Due("CRON_TZ=UTC 0 */6 * * *", at(c.ran), at(c.started), at(c.now)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
		if Due(config.Never, at(c.ran), at(c.started), at(c.now)) {
			t.Errorf("%+v: never is due", c)
		}
	}
	if raised := at("01 00:00:00"); Retry(raised, raised, at("01 00:00:14")) || !Retry(raised, raised, at("01 00:00:15")) ||
		Retry(raised, at("01 00:10:00"), at("01 00:19:59")) || !Retry(raised, at("01 00:10:00"), at("01 00:20:00")) {
		t.Error("the pauses between comparisons do not double from 15s")
	}
}
