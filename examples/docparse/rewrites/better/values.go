package main

import (
	"slices"
	"strings"
	"unicode"
)

// values holds, for each field, the words found at each of its labels, in the
// order of the page.
type values map[field][][]string

// findValues pairs labels with their values. A value follows its label in the
// same cell, or fills the next cell, or is below it in a row of headings.
func findValues(lines []line) values {
	found := values{}
	for i := 0; i < len(lines); i++ {
		if i+1 < len(lines) && isHeadings(lines[i]) && len(lines[i+1]) == len(lines[i]) {
			found.addColumns(lines[i], lines[i+1])
			i++
		} else {
			found.addLine(lines[i])
		}
	}
	return found
}

func (v values) addColumns(headings, below line) {
	for i, heading := range headings {
		f, _ := matchLabel(heading)
		v[f] = append(v[f], below[i])
	}
}

func (v values) addLine(l line) {
	for i, cell := range l {
		v.addCell(cell)
		if f, n := matchLabel(cell); n > 0 && i+1 < len(l) {
			v[f] = append(v[f], l[i+1])
		}
	}
}

// addCell records a cell, which may go on with more labels after a number, as
// in "Invoice 12 dated 3 May 2025".
func (v values) addCell(cell []string) {
	for len(cell) > 0 {
		f, start := matchLabel(cell)
		end := min(start+1, len(cell))
		for end < len(cell) && !startsNextLabel(cell, end) {
			end++
		}
		v[f] = append(v[f], cell[start:end])
		cell = cell[end:]
	}
}

func startsNextLabel(cell []string, i int) bool {
	if !hasDigit(cell[i-1]) {
		return false
	}
	_, n := matchLabel(cell[i:])
	return n > 0
}

func isHeadings(l line) bool {
	return len(l) > 1 && !slices.ContainsFunc(l, func(cell []string) bool {
		_, n := matchLabel(cell)
		return n == 0 || slices.ContainsFunc(cell, hasDigit)
	})
}

// first returns the first value that parse can read; parse returns zero when it cannot.
func first[T comparable](candidates [][]string, parse func([]string) T) T {
	var zero T
	for _, words := range candidates {
		if v := parse(words); v != zero {
			return v
		}
	}
	return zero
}

func parseID(words []string) string {
	if len(words) == 0 || !hasDigit(words[0]) {
		return ""
	}
	return strings.Trim(words[0], "#,.")
}

// vendor takes the name that is labelled as the vendor's, or else the first
// one on the page.
func vendor(found values) string {
	return first(slices.Concat(found[vendorField], found[unlabelled]), parseName)
}

// parseName passes over stamps and rules, which do not start with a letter.
func parseName(words []string) string {
	name := strings.Join(words, " ")
	if strings.IndexFunc(name, unicode.IsLetter) != 0 {
		return ""
	}
	return name
}
