package main

import (
	"testing"

	"github.com/airlock/airlock/sdk"
)

// A scorer that uses HTTP or a model can be tested too: see package sdk/sdktest.
func TestOverlap(t *testing.T) {
	for _, test := range []struct {
		name   string
		output any
		config config
		want   float64
	}{
		{name: "the same words", output: "Fox, red!", want: 1},
		{name: "in an object", output: map[string]any{"animal": "fox", "colours": []any{"red"}}, want: 1},
		{name: "half of them", output: "red hen", want: 0.5},
		{name: "padded", output: "red fox hen owl cat dog", want: 0.5},
		{name: "empty", output: "", want: 0},
		{name: "another case", output: "Red fox", config: config{MatchCase: true}, want: 0.5},
	} {
		got, err := overlap(sdk.Case[any, config]{Output: test.output, Expected: "red fox", HasExpected: true, Config: test.config})
		if err != nil || got.Score != test.want {
			t.Errorf("%s: got %v (%s), %v; want %v", test.name, got.Score, got.Reason, err, test.want)
		}
	}
}

func TestNoLabel(t *testing.T) {
	if _, err := overlap(sdk.Case[any, config]{Output: "red fox"}); err == nil {
		t.Error("got no error")
	}
}
