package eval

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// scored gives n results, in groups of size that do not lie together.
func scored(n, size int, score func(group int) float64) []Result {
	results := make([]Result, n)
	for i := range results {
		group := i % (n / size)
		results[i] = Result{ID: fmt.Sprint(i), Group: fmt.Sprint(group), Score: score(group)}
	}
	return results
}

func onesUnder(count int) func(int) float64 {
	return func(group int) float64 { return map[bool]float64{true: 1}[group < count] }
}

func TestInterval(t *testing.T) {
	for name, c := range map[string]struct {
		results []Result
		want    string
	}{
		// With no groups, and only zeros and ones, these are Agresti and Coull's.
		"50 of 100":       {scored(100, 1, onesUnder(50)), "0.404 0.596"},
		"0 of 10":         {scored(10, 1, onesUnder(0)), "0.000 0.321"},
		"10 of 10":        {scored(10, 1, onesUnder(10)), "0.679 1.000"},
		"1 of 1":          {scored(1, 1, onesUnder(1)), "0.167 1.000"},
		"no cases":        {nil, "0.000 1.000"},
		"copies add none": {scored(100, 10, onesUnder(10)), "0.679 1.000"},
		"three agree":     {scored(3, 1, func(int) float64 { return 0.5 }), "0.219 0.781"},
	} {
		if got := summarize(nil, c.results).Interval; fmt.Sprintf("%.3f %.3f", got.Low, got.High) != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

// The cases of a group share their luck, and groups differ widely in size.
func TestIntervalCoversTheTruth(t *testing.T) {
	const trials = 1000
	least := func(groups int) int { return min(89+groups/2, 93) } // per cent: with so few outcomes, no interval is exact
	random := rand.New(rand.NewPCG(3, 4))
	for _, groups := range []int{2, 5, 20, 200} {
		for _, truth := range []float64{0.02, 0.5, 0.9} {
			for kind, draw := range []func() float64{
				func() float64 { return math.Floor(random.Float64() + truth) }, // pass or fail
				func() float64 { return math.Pow(random.Float64(), 1/truth-1) },
			} {
				covered := 0
				for range trials {
					var s sample
					for group := range groups {
						score := draw()
						for range 1 + int(5*random.ExpFloat64()) {
							s.add(group, score)
						}
					}
					got := s.interval()
					if covered += count(got.Low <= truth && truth <= got.High); s.mean() < got.Low || s.mean() > got.High {
						t.Fatalf("%+v leaves out the mean, %v", got, s.mean())
					}
				}
				if covered < trials*least(groups)/100 {
					t.Errorf("%d groups, draw %d, around %v: %d of %d intervals hold the truth", groups, kind, truth, covered, trials)
				}
			}
		}
	}
}

func TestPair(t *testing.T) {
	before, after := scored(40, 2, onesUnder(10)), scored(40, 2, onesUnder(16))
	p := must(Pair(before, after))
	if p.Cases != 40 || p.Wins != 12 || p.Losses != 0 || p.Ties != 28 || p.P != 2*0.015625 || math.Abs(p.Score-0.5)+math.Abs(p.Difference-0.3) > 1e-9 {
		t.Errorf("got %+v", p)
	}
	if back := must(Pair(after, before)); back.P != p.P || math.Abs(back.Interval.Low+p.Interval.High) > 1e-9 || p.Interval.Low > 0.3 || p.Interval.High < 0.3 {
		t.Errorf("got %+v, and the other way %+v", p, back)
	}
	before[30].Score, before[30].Output, after[30].Score = 1, []byte("7"), 0.25
	if first := must(Pair(before, after)).Changed[0]; first.ID != "30" || first.Before != 1 || first.After != 0.25 || string(first.Output) != "7" {
		t.Errorf("the worst loss is %+v", first)
	}
	if same := must(Pair(after, after)); same.P != 1 || len(same.Changed) != 0 || same.Interval.Low >= 0 || same.Interval.High <= 0 {
		t.Errorf("against itself: %+v", same)
	}
}
