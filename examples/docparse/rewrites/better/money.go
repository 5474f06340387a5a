package main

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// cents keeps amounts exact, so that quantity times price can be compared.
type cents int64

func (c cents) MarshalJSON() ([]byte, error) {
	return json.Marshal(float64(c) / 100)
}

// symbols is ordered so that "CA$" is tried before "A$" and "$".
var symbols = []struct{ symbol, code string }{
	{"CA$", "CAD"}, {"C$", "CAD"}, {"AU$", "AUD"}, {"A$", "AUD"}, {"NZ$", "NZD"}, {"US$", "USD"},
	{"€", "EUR"}, {"£", "GBP"}, {"$", "USD"},
}

var codes = strings.Fields("AUD CAD CHF DKK EUR GBP NOK NZD PLN SEK USD")

// currency prefers a code to a symbol, since several currencies share "$".
func currency(text string) string {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(codes, word) {
			return word
		}
	}
	for _, s := range symbols {
		if strings.Contains(text, s.symbol) {
			return s.code
		}
	}
	return ""
}

var groupMarks = strings.NewReplacer(",", "", ".", "", "'", "")

// parseAmount reads an amount with two decimals after a point or a comma, and
// any mark between the thousands. It returns 0 for anything else.
func parseAmount(word string) cents {
	for _, s := range symbols {
		word = strings.TrimSuffix(strings.TrimPrefix(word, s.symbol), s.symbol)
	}
	mark := len(word) - 3
	if mark < 1 || word[mark] != '.' && word[mark] != ',' {
		return 0
	}
	n, err := strconv.ParseUint(groupMarks.Replace(word), 10, 48)
	if err != nil {
		return 0
	}
	return cents(n)
}

// findAmount returns the last amount, because a rate may come before it.
func findAmount(words []string) cents {
	for _, w := range slices.Backward(words) {
		if c := parseAmount(w); c != 0 {
			return c
		}
	}
	return 0
}
