// This scorer judges a list of spans in a text, as from entity recognition or
// redaction. A span that is nearly right earns most of its credit.
package main

import (
	"errors"
	"fmt"

	"github.com/airlock/airlock/sdk"
)

// A span runs from Start up to, and not including, End.
type span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
}

type config struct {
	IgnoreLabels bool `json:"ignore_labels"`
}

// score is an F1 in which each expected span is paired with the best output span
// that is left, and counts for their overlap.
func score(c sdk.Case[[]span, config]) (sdk.Score, error) {
	if !c.HasExpected {
		return sdk.Score{}, errors.New("the case has no label")
	}
	got, want := c.Output, c.Expected
	if len(got)+len(want) == 0 {
		return sdk.Score{Score: 1}, nil
	}
	paired, credit := map[int]bool{}, 0.0
	for _, w := range want {
		best, most := -1, 0.0
		for i, g := range got {
			if o := overlap(g, w); o > most && !paired[i] && (g.Label == w.Label || c.Config.IgnoreLabels) {
				best, most = i, o
			}
		}
		if best >= 0 {
			paired[best] = true
			credit += most
		}
	}
	return sdk.Score{
		Score:  2 * credit / float64(len(got)+len(want)),
		Reason: fmt.Sprintf("%d of %d spans found, and %d extra", len(paired), len(want), len(got)-len(paired)),
	}, nil
}

// overlap is the length that two spans share, over the length that they cover.
func overlap(a, b span) float64 {
	from, to := max(a.Start, b.Start), min(a.End, b.End)
	if from >= to {
		return 0
	}
	return (float64(to) - float64(from)) / (float64(max(a.End, b.End)) - float64(min(a.Start, b.Start)))
}

func init() { sdk.Scorer(score) }

func main() {} // never runs
