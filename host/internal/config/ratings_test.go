package config

import (
	"strings"
	"testing"
)

func TestRatings(t *testing.T) {
	for text, want := range map[string]Ratings{
		"":      {Sample: 20, Schedule: "0 9 * * 1", Weight: new(0.3)},
		"false": {Off: true, Sample: 20, Schedule: "0 9 * * 1", Weight: new(0.3)},
		"{sample: 5, schedule: false, weight: 0}": {Sample: 5, Schedule: Never, Weight: new(0.0)},
	} {
		assertEqual(t, mustLoad(t, withTool("ratings: "+text)).Tools["t"].Ratings.WithDefaults(), want)
	}
	assertEqual(t, mustLoad(t, "ranking: {min_calls: 50}\n"+withTool("")).Ranking.WithDefaults(), Ranking{50})
}

func TestBadRatings(t *testing.T) {
	for text, want := range map[string]string{
		withTool("ratings: {weight: 30}"):          "from 0 to 1",
		withTool("ratings: {samples: 5}"):          `did you mean "sample"`,
		withTool("ratings: {sample: 0}"):           "from 1 to 1000",
		"ranking: {min_calls: 0}\n" + withTool(""): "from 1 to 10000",
	} {
		if _, err := Load(folder(t, FileName, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
