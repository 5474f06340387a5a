package main

import (
	"slices"
	"strings"
)

// A word is a piece of the address between spaces.
type word struct {
	text  string // as written
	key   string // in lower case and without punctuation, for the tables
	comma bool   // a comma or semicolon follows
	part  string // the output field that it belongs to, once known
}

// words is a stretch of one address. Labelling a slice labels the address.
type words []word

const (
	separators = ",;"
	digits     = "0123456789"
)

func split(text string) words {
	spaced := strings.NewReplacer(",", ", ", ";", "; ", "#", " # ").Replace(text)
	var ws words
	for _, text := range strings.Fields(spaced) {
		bare := strings.Trim(text, separators)
		if bare != "" {
			ws = append(ws, word{text: text, key: strings.ToLower(strings.ReplaceAll(bare, ".", ""))})
		}
		if bare != text && len(ws) > 0 {
			ws[len(ws)-1].comma = true
		}
	}
	return ws
}

func (w word) hasDigit() bool { return strings.ContainsAny(w.key, digits) }

func (w word) isLetter() bool { return len(w.key) == 1 && "a" <= w.key && w.key <= "z" }

// isID reports whether w can number a unit, a box or a road.
func (w word) isID() bool {
	return w.hasDigit() || w.isLetter() || len(w.key) == 3 && w.key[1] == '-'
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

func (w word) isOrdinal() bool {
	n := len(w.key) - 2
	return ordinals[w.key] || n > 0 && isNumber(w.key[:n]) && ordinalEndings[w.key[n:]]
}

func (ws words) last() word { return ws[len(ws)-1] }

func (ws words) label(part string) {
	for i := range ws {
		ws[i].part = part
	}
}

// take labels the first n words and returns the others.
func (ws words) take(n int, part string) words {
	ws[:n].label(part)
	return ws[n:]
}

// takeLast labels the last n words and returns the others.
func (ws words) takeLast(n int, part string) words {
	ws[len(ws)-n:].label(part)
	return ws[:len(ws)-n]
}

func (ws words) has(part string) bool {
	return slices.ContainsFunc(ws, func(w word) bool { return w.part == part })
}

func (ws words) key() string {
	keys := make([]string, len(ws))
	for i, w := range ws {
		keys[i] = w.key
	}
	return strings.Join(keys, " ")
}

// prefix counts the words of the longest entry of t that ws starts with.
func (ws words) prefix(t table) int {
	n := min(longestEntry, len(ws))
	for n > 0 && !t[ws[:n].key()] {
		n--
	}
	return n
}

// suffix counts the words of the longest entry of t that ws ends with.
func (ws words) suffix(t table) int {
	n := min(longestEntry, len(ws))
	for n > 0 && !t[ws[len(ws)-n:].key()] {
		n--
	}
	return n
}

// phrase returns the words up to the next comma, unit or box, or to the end of
// a building's name if a number follows it.
func (ws words) phrase() words {
	for i := 1; i < len(ws); i++ {
		if ws[i-1].comma || startsSecondary(ws[i:]) || buildings[ws[i-1].key] && isHouseNumber(ws[i]) {
			return ws[:i]
		}
	}
	return ws
}

// parts joins the words of each output field.
func (ws words) parts() map[string]string {
	texts := map[string][]string{}
	for _, w := range ws {
		texts[w.part] = append(texts[w.part], w.text)
	}
	parts := map[string]string{}
	for part, text := range texts {
		parts[part] = strings.Trim(strings.Join(text, " "), separators)
	}
	return parts
}
