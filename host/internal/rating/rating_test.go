package rating

import (
	"fmt"
	"slices"
	"testing"
)

func TestJudge(t *testing.T) {
	of := func(n int, version string, score, corpus float64, automatic *float64) []Rating {
		return slices.Repeat([]Rating{{Version: version, Score: score, Corpus: &corpus, Automatic: automatic}}, n)
	}
	lifted := func(ratings []Rating) []Rating {
		for i := range ratings {
			ratings[i].Accepted = true
		}
		return ratings
	}
	good := of(20, "v1", 1, 0.8, nil)
	for _, c := range []struct {
		name    string
		ratings [][]Rating
		want    []string
	}{
		{"none", nil, nil},
		{"a fall between versions", [][]Rating{of(10, "v2", 0.5, 0.9, nil), good}, []string{AlarmFalling}},
		{"a fall between periods", [][]Rating{of(20, "v1", 0.5, 0.9, nil), good}, []string{AlarmFalling}},
		{"too few to tell", [][]Rating{of(9, "v2", 0, 0.9, new(1.0)), good}, nil},
		{"both fell", [][]Rating{of(20, "v2", 0.5, 0.7, new(0.5)), good}, nil},
		{"both rose", [][]Rating{good, of(20, "v0", 0, 0.1, nil)}, nil},
		{"the scorers are kinder", [][]Rating{of(20, "v1", 0.5, 1, new(1.0))}, []string{AlarmDisagree}},
		{"the scorers are harsher", [][]Rating{of(20, "v1", 1, 1, new(0.0))}, []string{AlarmDisagree}},
		{"the same means, on other samples", [][]Rating{of(10, "v1", 1, 1, new(0.0)), of(10, "v1", 0, 1, new(1.0))}, []string{AlarmDisagree}},
		{"as it was when lifted", [][]Rating{of(20, "v2", 0.5, 0.9, new(1.0)), lifted(of(20, "v2", 0.5, 0.9, new(1.0))), lifted(slices.Clone(good))}, nil},
		{"worse than when lifted", [][]Rating{of(20, "v2", 0, 0.9, new(1.0)), lifted(of(20, "v2", 0.5, 0.9, new(1.0)))}, []string{AlarmDisagree}},
	} {
		var got []string
		for _, f := range Judge(slices.Concat(c.ratings...)) {
			got = append(got, f.Code)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestCalls(t *testing.T) {
	for calls, want := range map[Calls]string{
		{Total: 1000}:              "0 1.000",
		{Total: 1000, Failed: 200}: "200 0.800",
		{Total: 1000, Failed: 100, Flagged: 100, Judged: 50, Mean: 0.5}: "250 0.400",
		{Total: 1000, Flagged: 10, Guarded: true}:                       "1000 0.990",
	} {
		if got := fmt.Sprintf("%d %.3f", calls.Scored(), calls.Score()); got != want {
			t.Errorf("%+v: got %s, want %s", calls, got, want)
		}
	}
}
