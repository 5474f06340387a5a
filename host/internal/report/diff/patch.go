package diff

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/term"
)

// Patch is a unified diff, set out for reading. Its text is not escaped.
type Patch struct {
	Files          []File
	Added, Removed int // lines, with those that were left out
	// Cut means that lines, or the ends of lines, were left out.
	Cut bool
	// Invisible counts the added lines with a character that hides or reorders text.
	Invisible int
}

// File is one file's part of a patch.
type File struct {
	Name           string
	Note           string // such as "new file"
	Added, Removed int
	Lines          []Line
}

// Line is a line of a file, or else the start of a hunk, which has no numbers.
type Line struct {
	Sign     string // "+", "-" or empty
	Old, New int    // 0 on the side that lacks it
	Spans    []Span
}

// Limits of a patch.
const (
	maxPatchLines = 3000
	maxPatchLine  = 2000 // bytes
	maxPatchBytes = 512 << 10
)

// ReadPatch reads what source.Diff wrote. It goes by the counts of each hunk, so that no
// line of a file can pass for a header.
func ReadPatch(unified string) Patch {
	var r patchReader
	for line := range strings.Lines(unified) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, `\`): // no newline at the end of the file
		case line != "" && (r.oldLeft > 0 || r.newLeft > 0):
			r.content(line[:1], line[1:])
		default:
			r.header(line)
		}
	}
	for _, f := range r.Files {
		markChanges(f.Lines)
	}
	return r.Patch
}

type patchReader struct {
	Patch
	from             string // the name after "---"
	old, new         int    // the numbers of the next line
	oldLeft, newLeft int    // in this hunk
	lines, bytes     int    // that were kept
}

func (r *patchReader) header(line string) {
	switch kind, rest, _ := strings.Cut(line, " "); {
	case kind == "---":
		r.from = rest
	case kind == "+++":
		r.Files = append(r.Files, fileOf(r.from, rest))
	case kind == "@@" && len(r.Files) > 0:
		before, after, _ := strings.Cut(rest, " ")
		r.old, r.oldLeft = rangeOf(before, "-")
		r.new, r.newLeft = rangeOf(after, "+")
		if len(r.Files[len(r.Files)-1].Lines) > 0 {
			r.keep(Line{}, "")
		}
	default:
		r.Files = append(r.Files, File{Name: line})
	}
}

func fileOf(from, to string) File {
	old, now := strings.TrimPrefix(from, "a/"), strings.TrimPrefix(to, "b/")
	switch {
	case from == "/dev/null":
		return File{Name: now, Note: "new file"}
	case to == "/dev/null":
		return File{Name: old, Note: "deleted"}
	case old != now:
		return File{Name: now, Note: "was " + old}
	}
	return File{Name: now}
}

// rangeOf reads "-3,7", or "-3" for one line.
func rangeOf(text, sign string) (start, lines int) {
	lines = 1
	_, _ = fmt.Sscanf(text, sign+"%d,%d", &start, &lines) // it sets as many as there are
	return start, lines
}

func (r *patchReader) content(sign, text string) {
	f, line := &r.Files[len(r.Files)-1], Line{Sign: strings.Trim(sign, " ")}
	if sign != "+" {
		line.Old, r.old, r.oldLeft = r.old, r.old+1, r.oldLeft-1
	}
	if sign != "-" {
		line.New, r.new, r.newLeft = r.new, r.new+1, r.newLeft-1
	}
	switch sign {
	case "-":
		f.Removed, r.Removed = f.Removed+1, r.Removed+1
	case "+":
		f.Added, r.Added = f.Added+1, r.Added+1
		if shown := strings.TrimSuffix(text, "\r"); term.EscapeLines(shown) != shown {
			r.Invisible++
		}
	}
	r.keep(line, text)
}

func (r *patchReader) keep(line Line, text string) {
	full := r.lines >= maxPatchLines || r.bytes >= maxPatchBytes
	if r.Cut = r.Cut || full || len(text) > maxPatchLine; full {
		return
	}
	text = term.Cut(text, maxPatchLine)
	line.Spans, r.lines, r.bytes = []Span{{Text: text}}, r.lines+1, r.bytes+len(text)
	f := &r.Files[len(r.Files)-1]
	f.Lines = append(f.Lines, line)
}

// markChanges marks what differs where some lines were replaced by as many.
func markChanges(lines []Line) {
	run := func(from int, sign string) (n int) {
		for from+n < len(lines) && lines[from+n].Sign == sign {
			n++
		}
		return n
	}
	for i := 0; i < len(lines); {
		removed := run(i, "-")
		if run(i+removed, "+") == removed {
			for j := i; j < i+removed; j++ {
				markMiddle(&lines[j], &lines[j+removed])
			}
		}
		i += max(removed, 1)
	}
}

// markMiddle leaves alone two lines that have little in common.
func markMiddle(old, now *Line) {
	a, b := old.Spans[0].Text, now.Spans[0].Text
	x, y := token.FindAllString(a, -1), token.FindAllString(b, -1)
	var start, end int // bytes
	for ; len(x) > 0 && len(y) > 0 && x[0] == y[0]; x, y = x[1:], y[1:] {
		start += len(x[0])
	}
	for ; len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1]; x, y = x[:len(x)-1], y[:len(y)-1] {
		end += len(x[len(x)-1])
	}
	if 3*(start+end) < max(len(a), len(b)) {
		return
	}
	split := func(text string) []Span {
		return []Span{{Text: text[:start]}, {text[start : len(text)-end], true}, {Text: text[len(text)-end:]}}
	}
	old.Spans, now.Spans = split(a), split(b)
}
