package edit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const bom = "\ufeff"

// A text is a file that is being edited. Lines that an edit does not change
// keep their bytes, and new ones end as most of the file's do.
type text struct {
	bom   string
	lines []string // with their endings
	eol   string
}

func readText(data []byte) *text {
	t := &text{eol: "\n"}
	s, ok := strings.CutPrefix(string(data), bom)
	if ok {
		t.bom = bom
	}
	if 2*strings.Count(s, "\r\n") > strings.Count(s, "\n") {
		t.eol = "\r\n"
	}
	t.lines = slices.Collect(strings.Lines(s))
	return t
}

func (t *text) bytes() []byte {
	data := []byte(t.bom)
	for i, line := range t.lines {
		if i == 0 {
			line = strings.TrimPrefix(line, t.bom)
		}
		data = append(data, line...)
		if i < len(t.lines)-1 && !strings.HasSuffix(line, "\n") {
			data = append(data, t.eol...)
		}
	}
	return data
}

func (t *text) ended(lines []string) []string {
	ended := make([]string, len(lines))
	for i, line := range lines {
		ended[i] = line + t.eol
	}
	return ended
}

// replaceLines replaces whole lines, or else a part of some.
func (t *text) replaceLines(old, replacement []string) error {
	if len(t.find(old)) == 0 {
		return t.replaceText(strings.Join(old, "\n"), strings.Join(replacement, "\n"))
	}
	at, err := t.findOnce(old)
	if err != nil {
		return err
	}
	if err := t.checkComplete(replacement); err != nil {
		return err
	}
	t.lines = slices.Replace(t.lines, at, at+len(old), t.ended(replacement)...)
	return nil
}

func (t *text) replaceText(old, replacement string) error {
	if old == "" {
		return errors.New("the text to replace is empty: copy the text next to where the new goes")
	}
	all := joined(t.lines, bare)[1:]
	offsets := occurrences(all, old)
	if len(offsets) == 0 {
		return t.noMatch(splitLines(old))
	}
	at := linesAt(all, offsets)
	if len(at) > 1 {
		return manyMatches(at)
	}
	if err := t.checkComplete(splitLines(replacement)); err != nil {
		return err
	}
	before, after := all[:offsets[0]], all[offsets[0]+len(old):]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after = after[:strings.IndexByte(after, '\n')+1]
	end := at[0] + strings.Count(old+after, "\n")
	t.lines = slices.Replace(t.lines, at[0], end, t.ended(splitLines(before+replacement+after))...)
	return nil
}

// find returns the first few places that have these lines. White space at the
// end of a line counts only if some place has that too.
func (t *text) find(lines []string) []int {
	for _, clean := range []func(string) string{bare, trimEnd} {
		all := joined(t.lines, clean)
		if offsets := occurrences(all, joined(lines, clean)); len(offsets) > 0 {
			return linesAt(all, offsets)
		}
	}
	return nil
}

func (t *text) findOnce(lines []string) (int, error) {
	switch at := t.find(lines); len(at) {
	case 0:
		return 0, t.noMatch(lines)
	case 1:
		return at[0], nil
	default:
		return 0, manyMatches(at)
	}
}

func manyMatches(at []int) error {
	numbers := make([]string, len(at))
	for i, line := range at {
		numbers[i] = strconv.Itoa(line + 1)
	}
	return fmt.Errorf("the old text matches more than once (at lines %s): add the lines around it until it matches once", strings.Join(numbers, ", "))
}

// occurrences returns the offsets of the first few, overlapping or not.
func occurrences(s, part string) []int {
	var offsets []int
	for from := 0; len(offsets) < 5; {
		i := strings.Index(s[from:], part)
		if i < 0 {
			break
		}
		offsets, from = append(offsets, from+i), from+i+1
	}
	return offsets
}

func linesAt(s string, offsets []int) []int {
	lines := make([]int, len(offsets))
	for i, offset := range offsets {
		lines[i] = strings.Count(s[:offset], "\n")
	}
	return lines
}

// joined has a newline before and after each line, so that one joined text
// is in another only as whole lines.
func joined(lines []string, clean func(string) string) string {
	var b strings.Builder
	b.WriteByte('\n')
	for _, line := range lines {
		b.WriteString(clean(strings.TrimPrefix(line, bom)))
		b.WriteByte('\n')
	}
	return b.String()
}

func bare(line string) string    { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }
func trimEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }
func toLF(s string) string       { return strings.ReplaceAll(s, "\r\n", "\n") }

func splitLines(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		lines = append(lines, bare(line))
	}
	return lines
}
