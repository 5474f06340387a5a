package main

import (
	"math"
	"testing"

	"github.com/airlock/airlock/sdk"
)

func TestScore(t *testing.T) {
	name, city := span{0, 8, "name"}, span{20, 26, "city"}
	for _, test := range []struct {
		name   string
		spans  []span
		config config
		want   float64
	}{
		{name: "both, in any order", spans: []span{city, name}, want: 1},
		{name: "half of one", spans: []span{{0, 4, "name"}, city}, want: 0.75},
		{name: "the wrong label", spans: []span{{0, 8, "city"}, city}, want: 0.5},
		{name: "any label", spans: []span{{0, 8, "city"}, city}, config: config{IgnoreLabels: true}, want: 1},
		{name: "one twice", spans: []span{name, name}, want: 0.5},
		{name: "backwards", spans: []span{{8, 0, "name"}}, want: 0},
		{name: "everything", spans: []span{{math.MinInt, math.MaxInt, "name"}}, want: 0},
		{name: "none", want: 0},
	} {
		got, err := score(sdk.Case[[]span, config]{
			Output: test.spans, Expected: []span{name, city}, HasExpected: true, Config: test.config,
		})
		if err != nil || math.Abs(got.Score-test.want) > 1e-9 {
			t.Errorf("%s: got %v (%s), %v; want %v", test.name, got.Score, got.Reason, err, test.want)
		}
	}
}
