package textfile

import (
	"fmt"
	"strings"
)

// Misspelt returns the valid word that word looks like a slip for. Letter case
// aside, that is one within an edit for every four of its letters, or one that
// word is at least the first half of. The nearest wins, then the earliest.
func Misspelt(word string, valid []string) (meant string, ok bool) {
	word = strings.ToLower(word)
	best := 0
	for _, candidate := range valid {
		if len(word) > 2*len(candidate) {
			continue
		}
		lower := strings.ToLower(candidate)
		edits := distance([]rune(word), []rune(lower))
		cutShort := len(word) >= max(3, len(lower)/2) && strings.HasPrefix(lower, word)
		if (edits <= len(lower)/4 || cutShort) && (!ok || edits < best) {
			meant, best, ok = candidate, edits, true
		}
	}
	return meant, ok
}

// Hint helps someone who wrote word in place of one of valid. It names the one
// they meant or, where that is unclear, all of them.
func Hint(word string, valid []string) string {
	if meant, ok := Misspelt(word, valid); ok {
		return fmt.Sprintf("(did you mean %q?)", meant)
	}
	return "(choose from " + strings.Join(valid, ", ") + ")"
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
