// This scorer measures how far the words of an output are those of its label.
package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/airlock/airlock/sdk"
)

// config is the scorer's config in airlock.yaml.
type config struct {
	MatchCase bool `json:"match_case"`
}

// overlap takes any JSON. Put the type of your tool's result in place of any, and
// the SDK decodes Output and Expected into that.
func overlap(c sdk.Case[any, config]) (sdk.Score, error) {
	if !c.HasExpected {
		// An error makes the whole run inconclusive. A bad output gets a low score instead.
		return sdk.Score{}, errors.New("the case has no label")
	}
	got, want := c.Config.words(c.Output), c.Config.words(c.Expected)
	if len(got)+len(want) == 0 {
		return sdk.Score{Score: 1}, nil
	}
	unmatched := map[string]int{}
	for _, word := range want {
		unmatched[word]++
	}
	shared := 0
	for _, word := range got {
		if unmatched[word] > 0 {
			unmatched[word]--
			shared++
		}
	}
	// Extra words cost as much as missing ones, or a tool would gain by padding.
	return sdk.Score{
		Score:  2 * float64(shared) / float64(len(got)+len(want)),
		Reason: fmt.Sprintf("%d of %d words found, and %d extra", shared, len(want), len(got)-shared),
	}, nil
}

// words lists the words in a JSON value, without its keys.
func (c config) words(value any) (words []string) {
	switch v := value.(type) {
	case nil:
	case map[string]any:
		for _, member := range v {
			words = append(words, c.words(member)...)
		}
	case []any:
		for _, item := range v {
			words = append(words, c.words(item)...)
		}
	case string:
		if !c.MatchCase {
			v = strings.ToLower(v)
		}
		words = strings.FieldsFunc(v, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) })
	default:
		words = []string{fmt.Sprint(v)}
	}
	return words
}

func init() { sdk.Scorer(overlap) }

func main() {} // never runs
