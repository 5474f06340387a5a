package edit

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// nearLines is how much of a block is compared in the search for a near miss.
const nearLines = 20

// noMatch is the error for lines that are not in the text. It shows the place
// that is most like them, from just before the first difference.
func (t *text) noMatch(old []string) error {
	start := t.nearest(old)
	if start < 0 {
		return errors.New("the old text is not in the file, as earlier edits left it: copy it exactly from the source")
	}
	near := t.lines[start:min(start+len(old), len(t.lines))]
	same := 0
	for same < len(near)-1 && trimEnd(near[same]) == trimEnd(old[same]) {
		same++
	}
	from, how := max(same-2, 0), "does not match"
	if joined(near, strings.TrimSpace) == joined(old, strings.TrimSpace) {
		how = "is indented differently"
	}
	var shown strings.Builder
	for _, line := range near[from:min(from+8, len(near))] {
		shown.WriteString("\n" + clip(bare(line)))
	}
	return fmt.Errorf("the old text %s: copy it exactly. The nearest lines, from line %d, are:%s", how, start+from+1, shown.String())
}

// nearest returns the line at which the text is most like old, or -1 if it is
// nowhere half alike.
func (t *text) nearest(old []string) int {
	old = slices.Clone(old[:min(len(old), nearLines)])
	size := 0
	for i := range old {
		old[i] = strings.TrimSpace(old[i])
		size += len(old[i])
	}
	best, bestScore := -1, size/2
	for start := range t.lines {
		score := 0
		for i, line := range t.lines[start:min(start+len(old), len(t.lines))] {
			score += shared(strings.TrimSpace(line), old[i])
		}
		if len(old) == 1 {
			score = max(score, within(t.lines[start], old[0]))
		}
		if score > bestScore {
			best, bestScore = start, score
		}
	}
	return best
}

// shared counts the bytes that two lines have in common at their two ends.
func shared(a, b string) int {
	n, head, tail := min(len(a), len(b)), 0, 0
	for head < n && a[head] == b[head] {
		head++
	}
	for head+tail < n && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}

// within is the length of the longest start or end of part that is in a line.
func within(line, part string) int {
	n := min(len(line), len(part))
	head := sort.Search(n, func(i int) bool { return !strings.Contains(line, part[:i+1]) })
	tail := sort.Search(n, func(i int) bool { return !strings.Contains(line, part[len(part)-i-1:]) })
	return max(head, tail)
}

// clip shortens text that an error quotes.
func clip(s string) string {
	const limit = 200
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
