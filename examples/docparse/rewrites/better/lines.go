package main

import (
	"slices"
	"strings"
)

// A line is a row of cells, and a cell is a run of words.
type line [][]string

// gap is what the dividers between cells are replaced with.
const gap = "  "

var dividers = strings.NewReplacer("\t", gap, "|", gap, "..", gap, "\u00a0", " ", "\u202f", " ", "\ufeff", "")

// splitLines leaves out blank lines.
func splitLines(text string) []line {
	var lines []line
	for row := range strings.Lines(dividers.Replace(text)) {
		var l line
		for cell := range strings.SplitSeq(row, gap) {
			if words := joinThousands(strings.Fields(cell)); len(words) > 0 {
				l = append(l, words)
			}
		}
		if len(l) > 0 {
			lines = append(lines, l)
		}
	}
	return lines
}

func (l line) words() []string { return slices.Concat(l...) }

// joinThousands makes one word of an amount such as "1 250,00".
func joinThousands(words []string) []string {
	var joined []string
	for _, w := range words {
		whole, fraction, _ := strings.Cut(w, ",")
		n := len(joined) - 1
		if n >= 0 && len(joined[n]) <= 3 && isDigits(joined[n]) && len(whole) == 3 && len(fraction) == 2 && isDigits(whole+fraction) {
			joined[n] += w
		} else {
			joined = append(joined, w)
		}
	}
	return joined
}

const digits = "0123456789"

func isDigits(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

func hasDigit(s string) bool { return strings.ContainsAny(s, digits) }
