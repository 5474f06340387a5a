package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A hunk is a part of a diff. What its header says is only a hint.
type hunk struct {
	lines     []string // each after its ' ', '-' or '+'
	noNewline bool     // the new text ends without one

	start            int // the header's first old line, from 1; 0 if it has none
	wantOld, wantNew int
	gotOld, gotNew   int
}

func newHunk(header string) hunk {
	m := hunkLine().FindStringSubmatch(header)
	if m == nil {
		return hunk{}
	}
	number := func(s string) int {
		n, _ := strconv.Atoi(cmp.Or(s, "1"))
		return n
	}
	return hunk{start: number(m[1]), wantOld: number(m[2]), wantNew: number(m[3])}
}

func (h *hunk) add(line string) {
	if line[0] == '\\' {
		h.noNewline = h.noNewline || len(h.lines) > 0 && h.lines[len(h.lines)-1][0] != '-'
		return
	}
	h.lines = append(h.lines, line)
	if line[0] != '+' {
		h.gotOld++
	}
	if line[0] != '-' {
		h.gotNew++
	}
}

// dropLast takes off a line of context.
func (h *hunk) dropLast() {
	h.lines = h.lines[:len(h.lines)-1]
	h.gotOld--
	h.gotNew--
}

// counted reports whether the hunk is as long as its header says.
func (h hunk) counted() bool {
	return len(h.lines) > 0 && h.gotOld == h.wantOld && h.gotNew == h.wantNew
}

func (h hunk) cutOff() bool {
	return len(h.lines) == 0 || h.gotNew < h.wantNew && h.lines[len(h.lines)-1][0] != ' '
}

func (h hunk) old() []string { return h.marked(" -") }

func (h hunk) marked(marks string) []string {
	var lines []string
	for _, line := range h.lines {
		if strings.Contains(marks, line[:1]) {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// A splice puts lines in the place of those from start up to end.
type splice struct {
	start, end int
	lines      []string
	hunk       int
}

// patch finds every hunk in the text as it is, and then makes them all.
func (t *text) patch(hunks []hunk) error {
	var splices []splice
	for i, h := range hunks {
		start, err := t.place(h)
		if err == nil {
			err = t.checkComplete(h.marked("+"))
		}
		if err != nil {
			return fmt.Errorf("hunk %d: %w", i+1, err)
		}
		splices = append(splices, t.splices(h, i+1, start)...)
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var lines []string
	var last splice
	for _, s := range splices {
		if s.start < last.end {
			return fmt.Errorf("hunks %d and %d change the same lines: join them", last.hunk, s.hunk)
		}
		lines = append(append(lines, t.lines[last.end:s.start]...), s.lines...)
		last = s
	}
	t.lines = append(lines, t.lines[last.end:]...)
	if n := len(t.lines); n > 0 && slices.ContainsFunc(hunks, func(h hunk) bool { return h.noNewline }) {
		t.lines[n-1] = bare(t.lines[n-1])
	}
	return nil
}

// place finds a hunk by its context. The header decides only among equal
// matches, and only if it is right to the line, as a program's would be.
func (t *text) place(h hunk) (int, error) {
	old := h.old()
	switch at := h.start - 1; {
	case len(old) == 0 && len(t.lines) == 0:
		return 0, nil
	case len(old) == 0:
		return 0, errors.New("it has no context: add the three lines before and after the change")
	case h.counted() && at >= 0 && at <= len(t.lines)-len(old) && joined(t.lines[at:at+len(old)], bare) == joined(old, bare):
		return at, nil
	}
	return t.findOnce(old)
}

// splices returns the runs of changed lines of a hunk that is at start.
// Context is left out of them, since models let that of two hunks overlap.
func (t *text) splices(h hunk, number, start int) []splice {
	var runs []splice
	at, inRun := start, false
	for _, line := range h.lines {
		if line[0] == ' ' {
			at, inRun = at+1, false
			continue
		}
		if !inRun {
			runs, inRun = append(runs, splice{start: at, end: at, hunk: number}), true
		}
		if run := &runs[len(runs)-1]; line[0] == '-' {
			at++
			run.end = at
		} else {
			run.lines = append(run.lines, line[1:]+t.eol)
		}
	}
	return runs
}
