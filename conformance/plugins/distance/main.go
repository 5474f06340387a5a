// Distance is the plugin that the benchmarks run. It does what a typical scorer
// does: decode JSON, match a regular expression, loop over text, encode JSON.
package main

import (
	"regexp"

	"github.com/airlock/airlock/sdk"
)

type pair struct {
	A string `json:"a"`
	B string `json:"b"`
}

type result struct {
	Distance int `json:"distance"`
	Numbers  int `json:"numbers"`
}

var number = regexp.MustCompile(`[0-9]+`)

func init() { sdk.Tool(compare) }

func main() {}

func compare(p pair) (result, error) {
	return result{levenshtein([]rune(p.A), []rune(p.B)), len(number.FindAllString(p.A, -1))}, nil
}

func levenshtein(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
