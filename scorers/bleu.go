package scorers

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/airlock/airlock/sdk"
)

// BLEUConfig is the config of [BLEU].
type BLEUConfig struct {
	OverlapConfig
	N *int `json:"n"`
}

// BLEU scores the geometric mean of clipped n-gram precisions, times a penalty
// for brevity.
func BLEU(c Case[BLEUConfig]) (sdk.Score, error) {
	n := *cmp.Or(c.Config.N, new(4))
	if n < 1 || n > maxOrder {
		return sdk.Score{}, fmt.Errorf("config.n is %d: use 1 to %d", n, maxOrder)
	}
	return c.Config.onWords(c.Output, c.Expected, func(got []string, references [][]string) sdk.Score {
		return bleu(got, references, min(n, len(got)))
	})
}

func bleu(got []string, references [][]string, orders int) sdk.Score {
	if orders == 0 {
		return sdk.Score{Reason: "the output has no words"}
	}
	product, smoothing := 1.0, 1.0
	var counts []string
	for n := 1; n <= orders; n++ {
		mine := grams(got, n)
		matches := float64(takeFrom(mostOfEach(references, n), mine))
		counts = append(counts, fmt.Sprintf("%v/%d", matches, len(mine)))
		if matches == 0 && n > 1 {
			smoothing /= 2
			matches = smoothing
		}
		product *= matches / float64(len(mine))
	}
	brevity := min(1, math.Exp(1-float64(closestLength(references, len(got)))/float64(len(got))))
	s := sdk.Score{Score: brevity * math.Pow(product, 1/float64(orders)), Metrics: map[string]float64{"brevity_penalty": brevity}}
	if s.Score < 1 {
		s.Reason = fmt.Sprintf("n-gram precisions %s, brevity penalty %.3f", strings.Join(counts, " "), brevity)
	}
	return s
}

// mostOfEach counts each n-gram as the reference that has it most does.
func mostOfEach(references [][]string, n int) map[string]int {
	most := map[string]int{}
	for _, r := range references {
		for gram, times := range count(grams(r, n)) {
			most[gram] = max(most[gram], times)
		}
	}
	return most
}

// closestLength prefers the shorter of two that are as close.
func closestLength(references [][]string, length int) int {
	gap := func(r []string) int { return max(len(r)-length, length-len(r)) }
	return len(slices.MinFunc(references, func(a, b []string) int { return cmp.Or(gap(a)-gap(b), len(a)-len(b)) }))
}
