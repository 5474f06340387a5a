// This tool finds the words that a text uses most.
package main

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/airlock/airlock/sdk"
)

type args struct {
	Text  string `json:"text"`
	Limit int    `json:"limit"` // 0 means 5
}

type result struct {
	Keywords []keyword `json:"keywords"`
}

type keyword struct {
	Word  string `json:"word"`
	Count int    `json:"count"`
}

func keywords(a args) (result, error) {
	if a.Limit < 0 {
		return result{}, errors.New("limit cannot be negative")
	}
	counts := map[string]int{}
	for _, word := range words(a.Text) {
		counts[word]++
	}
	ignored, _ := sdk.Config("ignore") // the operator's, from airlock.yaml or --config
	for _, word := range words(cmp.Or(ignored, "a an and in is of the to")) {
		delete(counts, word)
	}

	// A map's order is random, so ties need a rule, or the result would not repeat.
	ranked := slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(counts[y]-counts[x], strings.Compare(x, y))
	})
	r := result{Keywords: []keyword{}}
	for _, word := range ranked[:min(len(ranked), cmp.Or(a.Limit, 5))] {
		r.Keywords = append(r.Keywords, keyword{word, counts[word]})
	}
	return r, nil
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
}

func init() { sdk.Tool(keywords) }

func main() {} // never runs
