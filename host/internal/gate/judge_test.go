package gate

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// run makes a run with one case for each score, whose output follows its score.
func run(scores ...float64) Run {
	var r Run
	for i, s := range scores {
		r.Cases = append(r.Cases, Case{ID: "c" + strconv.Itoa(i), Score: s, Output: strconv.FormatFloat(s, 'g', 6, 64), Fuel: 100})
	}
	return r
}

// record makes a pair of runs in which the candidate wins, then loses, then ties.
func record(wins, losses, ties int) (live, candidate Run) {
	times := func(score float64, n int) []float64 { return slices.Repeat([]float64{score}, n) }
	return run(slices.Concat(times(0, wins), times(1, losses), times(1, ties))...),
		run(slices.Concat(times(1, wins), times(0, losses), times(1, ties))...)
}

func compare(t rapid.TB, live, candidate Run) Comparison {
	t.Helper()
	c, err := Compare(live, candidate)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func codes(reasons []Reason) string {
	var list []string
	for _, r := range reasons {
		list = append(list, string(r.Code))
	}
	return strings.Join(list, " ")
}

// brief gives a verdict as "event-or-needs route: codes".
func brief(v Verdict) string {
	return strings.TrimSpace(string(v.Event)+string(v.Needs)+" "+string(v.Route)) + ": " + codes(v.Reasons)
}

func TestCompare(t *testing.T) {
	live, candidate := run(0, 0, 1, 0.5, 0.3), run(1, 1, 0, 0.25, 0.1+0.2+1e-15)
	for i, group := range []string{"a", "a", "a", "", ""} {
		live.Cases[i].Group = group
	}
	live.Cases[0].Tags, live.Cases[2].Tags = []string{"x", "x"}, []string{"x"}
	live.Cases[0].Pinned, live.Cases[3].Pinned = true, true
	live.Cases[0].Denials, candidate.Cases[0].Denials = []string{"old"}, []string{"old", "new"}
	candidate.Cases[2].Failed, candidate.Cases[4].Fuel = true, 40

	got := compare(t, live, candidate)
	if got.Cases != 5 || !near(got.Live, 0.36) || !near(got.Candidate, 0.51) {
		t.Errorf("means = %+v", got.Means)
	}
	want := Comparison{
		Means: got.Means, Tags: map[string]Means{"x": {2, 0.5, 0.5}},
		Wins: []string{"c0", "c1"}, Losses: []string{"c2", "c3"}, PinnedWorse: []string{"c3"},
		Groups: 3, GroupWins: 1, GroupLosses: 1,
		NewDenials: []string{"new"}, Changed: 4, LiveFuel: 400, CandidateFuel: 340,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if _, err := Compare(live, run(1)); err == nil {
		t.Error("runs on different cases were compared")
	}
}

func TestJudgeDev(t *testing.T) {
	fuel := func(n int64) func(*Dev, *Run, *Run) {
		return func(_ *Dev, _, c *Run) { c.Cases[0].Fuel = n }
	}
	tagFirst := func(_ *Dev, l, _ *Run) { l.Cases[0].Tags = []string{"eu"} }
	equivalent := func(d *Dev, _, _ *Run) { d.Equivalent = true }
	for _, tt := range []struct {
		name            string
		live, candidate Run
		edit            func(d *Dev, live, candidate *Run)
		want            string
	}{
		{"better", run(0, 1), run(1, 1), nil, "hidden better: better"},
		{"worse", run(1, 1), run(1, 0.999), nil, "fail: mean_fell"},
		{"the same", run(0, 1), run(0, 1), nil, "unproven: no_better"},
		{"the same mean in another order", run(0.1, 0.2, 0.3, 0.7), run(0.7, 0.3, 0.2, 0.1), nil, "unproven: no_better"},
		{"lower by rounding", run(0.3), run(0.3 - 1e-16), nil, "unproven: no_better"},
		{"a tag falls by 0.05", run(1, 0), run(0.95, 1), tagFirst, "hidden better: better"},
		{"a tag falls by more", run(1, 0), run(0.949, 1), tagFirst, "fail: tag_fell"},
		{"a pinned case", run(1, 0), run(0.99, 1), func(_ *Dev, l, _ *Run) { l.Cases[0].Pinned = true }, "fail: pinned_worse"},
		{"a caught denial", run(0), run(1), func(_ *Dev, _, c *Run) { c.Cases[0].Denials = []string{"x"} }, "fail: new_denial"},
		{"quotes", run(0), run(1), func(d *Dev, _, _ *Run) { d.Quotes = Quotes{11, 100} }, "fail: quotes_inputs"},
		{"every fault", run(1), run(0), func(d *Dev, l, c *Run) {
			l.Cases[0].Tags, l.Cases[0].Pinned, c.Cases[0].Denials, d.Quotes = []string{"eu"}, true, []string{"x"}, Quotes{10, 10}
		}, "fail: mean_fell tag_fell pinned_worse new_denial quotes_inputs"},

		{"inconclusive", run(0), run(1), func(_ *Dev, _, c *Run) { c.Inconclusive = true }, "unproven: inconclusive"},
		{"inconclusive live", run(0), run(1), func(_ *Dev, l, _ *Run) { l.Inconclusive = true }, "unproven: inconclusive"},
		{"inconclusive with a denial", run(1), run(0), func(_ *Dev, _, c *Run) {
			c.Inconclusive, c.Cases[0].Denials = true, []string{"x"}
		}, "fail: new_denial"},
		{"NaN", run(0, 0), run(1, math.NaN()), equivalent, "unproven: inconclusive"},
		{"over 1", run(0), run(2), nil, "unproven: inconclusive"},
		{"stopped", run(0), run(1), func(_ *Dev, _, c *Run) { c.Stopped = true }, "fail: timeouts"},
		{"stopped live", run(0), run(1), func(_ *Dev, l, _ *Run) { l.Stopped = true }, "unproven: inconclusive"},
		{"a spent split", run(0), run(1), func(d *Dev, _, _ *Run) { d.HiddenGroups = 5 }, "unproven: better split_spent"},

		{"10% less fuel", run(1), run(1), fuel(90), "timing faster: less_fuel"},
		{"9% less fuel", run(1), run(1), fuel(91), "unproven: no_better"},
		{"less fuel, another output", run(1), run(1), func(_ *Dev, _, c *Run) {
			c.Cases[0].Fuel, c.Cases[0].Output = 1, "other"
		}, "unproven: no_better"},
		{"failing sooner", run(0), run(0), func(_ *Dev, l, c *Run) {
			l.Cases[0].Failed, c.Cases[0].Failed, c.Cases[0].Fuel = true, true, 1
		}, "unproven: no_better"},

		{"equivalent", run(0, 1), run(1, 0), equivalent, "pass equivalent: no_worse"},
		{"equivalent but worse", run(1), run(0), equivalent, "fail: mean_fell"},
		{"no corpus", run(), run(), equivalent, "pass equivalent: no_worse"},
		{"no dev cases", run(), run(), nil, "unproven: no_better"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			d := Dev{HiddenGroups: 6}
			if tt.edit != nil {
				tt.edit(&d, &tt.live, &tt.candidate)
			}
			d.Comparison = compare(t, tt.live, tt.candidate)
			if got := brief(JudgeDev(d)); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestReasonsAreSafeAndExact(t *testing.T) {
	live, candidate := run(0.5), run(0.49999)
	candidate.Cases[0].Denials = []string{"file read /\x1b[2J"}
	got := JudgeDev(Dev{Comparison: compare(t, live, candidate)}).Reasons
	want := []Reason{
		{CodeMeanFell, "the dev mean fell from 0.50000 to 0.49999 (won 0, lost 1 of 1 case)"},
		{CodeNewDenial, `it was denied something that the live version does not ask for: "file read /\x1b[2J"`},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestJudgeHidden(t *testing.T) {
	for _, tt := range []struct {
		name         string
		wins, losses int
		threshold    float64
		ledger       Ledger
		edit         func(live, candidate *Run)
		want         string
	}{
		{name: "6 wins", wins: 6},
		{name: "5 wins", wins: 5, want: "not_significant"},
		{name: "10 to 2", wins: 10, losses: 2},
		{name: "10 to 2 after a fail", wins: 10, losses: 2, ledger: Ledger{}.Fail(), want: "not_significant"},
		{name: "at the threshold", wins: 14, losses: 2, threshold: 0.9},
		{name: "under it", wins: 14, losses: 2, threshold: 0.901, want: "below_threshold"},
		{name: "no change", want: "no_better not_significant"},
		{name: "wins in one group", wins: 20, want: "not_significant", edit: func(l, _ *Run) {
			for i := range l.Cases {
				l.Cases[i].Group = "same"
			}
		}},
		{name: "tiny wins, one great loss", wins: 20, losses: 1, want: "no_better", edit: func(_, c *Run) {
			for i := range 20 {
				c.Cases[i].Score = 0.01
			}
		}},
		{name: "a tag falls", wins: 20, losses: 1, want: "tag_fell", edit: func(l, _ *Run) { l.Cases[20].Tags = []string{"eu"} }},
		{name: "a denial", wins: 20, want: "new_denial", edit: func(_, c *Run) { c.Cases[0].Denials = []string{"x"} }},
		{name: "inconclusive", wins: 20, want: "inconclusive", edit: func(_, c *Run) { c.Inconclusive = true }},
		{name: "stopped", wins: 20, want: "timeouts", edit: func(_, c *Run) { c.Stopped = true }},
	} {
		t.Run(tt.name, func(t *testing.T) {
			live, candidate := record(tt.wins, tt.losses, 4)
			if tt.edit != nil {
				tt.edit(&live, &candidate)
			}
			verdict, attempt := JudgeHidden(compare(t, live, candidate), tt.threshold, tt.ledger)
			if got := codes(attempt.Reasons); got != tt.want {
				t.Errorf("reasons %q, want %q", got, tt.want)
			}
			// There are only two verdicts, so they can carry only one bit.
			want := Verdict{Event: EventUnproven, Reasons: []Reason{{CodeHiddenFailed, "it did not pass on the hidden cases"}}}
			ledger := tt.ledger.Fail()
			if tt.want == "" {
				want = Verdict{Event: EventPass, Route: RouteBetter, Reasons: []Reason{{CodeHiddenPassed, "it passed on the hidden cases"}}}
				ledger = tt.ledger.Pass()
			}
			if !reflect.DeepEqual(verdict, want) || attempt.Ledger != ledger {
				t.Errorf("got %+v and %+v, want %+v and %+v", verdict, attempt.Ledger, want, ledger)
			}
		})
	}
}

func TestALowerScoreNeverHelps(t *testing.T) {
	score := rapid.SampledFrom([]float64{0, 0.1, 0.3, 0.7, 1})
	rapid.Check(t, func(t *rapid.T) {
		live, candidate := record(rapid.IntRange(0, 15).Draw(t, "wins"), rapid.IntRange(0, 3).Draw(t, "losses"), 3)
		for i := range live.Cases {
			live.Cases[i].Group = rapid.SampledFrom([]string{"", "", "", "a", "b"}).Draw(t, "group")
		}
		passes := func() (dev, hidden bool) {
			c := compare(t, live, candidate)
			verdict, _ := JudgeHidden(c, 0.5, Ledger{})
			return JudgeDev(Dev{Comparison: c, HiddenGroups: 50}).Needs == NeedsHidden, verdict.Event == EventPass
		}
		dev, hidden := passes()
		for range 4 {
			candidate.Cases[rapid.IntRange(0, len(live.Cases)-1).Draw(t, "case")].Score *= score.Draw(t, "factor")
			devNow, hiddenNow := passes()
			if devNow && !dev || hiddenNow && !hidden {
				t.Fatal("it passed only once a score was lowered")
			}
			dev, hidden = devNow, hiddenNow
		}
	})
}

func TestShuffledScoresAreNeitherBetterNorWorse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.Float64Range(0, 1), 1, 200).Draw(t, "scores")
		c := compare(t, run(scores...), run(rapid.Permutation(scores).Draw(t, "shuffled")...))
		if got := brief(JudgeDev(Dev{Comparison: c, HiddenGroups: 50})); got != "unproven: no_better" {
			t.Fatalf("got %q for %+v", got, c.Means)
		}
	})
}

func TestJudgeTiming(t *testing.T) {
	for timing, want := range map[Timing]string{
		{Cases: 9, Live: 10, Candidate: 9}:              "pass faster: faster",
		{Cases: 9, Live: 10, Candidate: 10}:             "unproven: not_faster",
		{Cases: 9, Live: 10, Candidate: 1, Failures: 1}: "unproven: not_faster",
		{}: "unproven: not_faster",
	} {
		if got := brief(JudgeTiming(timing)); got != want {
			t.Errorf("%+v: got %q, want %q", timing, got, want)
		}
	}
}
