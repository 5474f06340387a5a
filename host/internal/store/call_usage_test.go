package store

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestQuantilesAreWithinSevenPercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var u Usage
	var times []time.Duration
	for range 5000 {
		d := time.Duration(math.Pow(10, 2+10*random.Float64())) // 100 ns to 17 minutes
		u.AddCall(&Call{Elapsed: d})
		times = append(times, d)
	}
	slices.Sort(times)
	for percent := 1; percent <= 100; percent++ {
		got, want := u.Latencies.Quantile((float64(percent)-0.001)/100), times[percent*len(times)/100-1]
		if math.Abs(float64(got-want)) > 0.07*float64(want) {
			t.Errorf("p%d is %v, want about %v", percent, got, want)
		}
	}
	if got := Latencies(nil).Quantile(0.5); got != 0 {
		t.Errorf("no calls took %v", got)
	}
}

func TestUsageIsSummedByTheHourAndForgotten(t *testing.T) {
	s := open(t, t.TempDir())
	use := func(tool string, at time.Time, elapsed time.Duration) {
		var u Usage
		u.AddCall(&Call{Tokens: 10, Cost: 0.25, Elapsed: elapsed})
		check(update(s, func(tx *Tx) error { return tx.AddUsage(tool, at, u) }))
	}
	since := func(at time.Time) Usage { return get(s, func(tx *Tx) (Usage, error) { return tx.Usage("t", at) }) }
	use("t", noon, time.Hour)
	use("t", noon.Add(time.Hour), time.Second)
	use("t", noon.Add(61*time.Minute), time.Second)
	use("other", noon, time.Hour)
	if u := since(noon); u.Tokens != 30 || u.Cost != 0.75 || u.Latencies.Quantile(0.5) > 2*time.Second || u.Latencies.Quantile(0.95) < time.Minute {
		t.Errorf("since noon: %+v", u)
	}
	if cost := get(s, func(tx *Tx) (float64, error) { return tx.Cost("t", noon.Add(90*time.Minute)) }); cost != 0.5 {
		t.Errorf("the second hour cost %v", cost)
	}
	use("t", noon.Add(UsageKept+time.Hour), time.Second)
	if u := since(noon); u.Tokens != 30 || u.Latencies.Quantile(1) > 2*time.Second {
		t.Errorf("a month later: %+v", u)
	}
}
