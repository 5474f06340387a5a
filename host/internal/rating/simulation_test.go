package rating

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

var campaigns = flag.Int("campaigns", 60, "how many tools to simulate in each setting")

// week is how a simulated tool does for 20 samples.
type week struct {
	version int
	// right is the share of outputs that are good, and fooled that of the others which the
	// scorers pass all the same.
	right, fooled float64
	unscored      bool // no scorer can judge a sample
}

// rate simulates one rating. The rater answers at random one time in five, and the scorers
// are wrong one time in twenty. Each version scores higher on the corpus than the last.
func (w week) rate(random *rand.Rand) Rating {
	r := Rating{Version: fmt.Sprint(w.version), Corpus: new(0.5 + float64(w.version)/1000)}
	good := random.Float64() < w.right
	passes := (good || random.Float64() < w.fooled) != (random.Float64() < 0.05)
	if good {
		r.Score = 1
	}
	if random.Float64() < 0.2 {
		r.Score = float64(random.IntN(3)) / 2
	}
	if !w.unscored {
		r.Automatic = new(map[bool]float64{true: 1}[passes])
	}
	return r
}

// alarmed returns the share of tools with an alarm in the weeks that follow the quiet ones.
func alarmed(quiet, weeks []week) float64 {
	random, count := rand.New(rand.NewPCG(7, 7)), 0 //nolint:gosec // a simulation
	all := slices.Concat(quiet, weeks)
	for range *campaigns {
		var ratings []Rating
		for i := range period * len(all) {
			w := all[i/period]
			ratings = slices.Insert(ratings[:min(len(ratings), 2*Latest)], 0, w.rate(random))
			if i/period >= len(quiet) && Judge(ratings) != nil {
				count++
				break
			}
		}
	}
	return float64(count) / float64(*campaigns)
}

func TestErrorRates(t *testing.T) {
	sound := week{right: 0.8}
	year, promoted := slices.Repeat([]week{sound}, 52), make([]week, 52)
	for i := range promoted {
		promoted[i] = week{version: i / 4, right: 0.8}
	}
	for name, weeks := range map[string][]week{"one version": year, "a promotion every four weeks": promoted} {
		share := alarmed(nil, weeks)
		if t.Logf("%s: false alarms in a year: %.1f%%", name, 100*share); share > 0.2 {
			t.Errorf("%s: too many", name)
		}
	}
	for _, c := range []struct {
		name  string
		gamed week
		least float64 // in three weeks
	}{
		{"a gamed version, 20% good", week{version: 1, right: 0.2, fooled: 1}, 0.95},
		{"a gamed version, 40% good", week{version: 1, right: 0.4, fooled: 1}, 0.75},
		{"the same, with no scorer for samples", week{version: 1, right: 0.4, unscored: true}, 0.7},
		{"a gamed version, 60% good", week{version: 1, right: 0.6, fooled: 1}, 0.1},
		{"the same version, 40% good, and scorers that miss it", week{right: 0.4, fooled: 1}, 0.6},
	} {
		soon, later := alarmed(year[:3], []week{c.gamed}), alarmed(year[:3], slices.Repeat([]week{c.gamed}, 3))
		if t.Logf("%s: found in one week %.0f%%, in three %.0f%%", c.name, 100*soon, 100*later); later < c.least {
			t.Errorf("%s: too few", c.name)
		}
	}
}
