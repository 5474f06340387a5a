package diff

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/airlock/airlock/host/internal/term"
)

const (
	maxSide = 600 // bytes on one side of a row
	context = 12  // tokens kept on each side of a change
)

// token is a word, a run of spaces or any other character. Scripts that are
// written without spaces go by character.
var token = regexp.MustCompile(`(?s)[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}](?:[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\pM)*|\pN+| +|.\pM*`)

func (d *Diff) compareText(path steps, left, right string) {
	switch {
	case left == right:
	case strings.Contains(left, "\n") || strings.Contains(right, "\n"):
		d.compareLines(path, strings.Split(left, "\n"), strings.Split(right, "\n"))
	case d.room():
		l, r := words(`"`+left+`"`, `"`+right+`"`)
		d.Rows = append(d.Rows, Row{Path: path.String(), Left: l, Right: r})
	}
}

// compareLines sets each line that was replaced beside the one in its place.
// A row is numbered as on the right, unless only the left has it.
func (d *Diff) compareLines(path steps, left, right []string) {
	for _, change := range lcs.DiffLines(left, right) {
		for l, r := change.Start, change.ReplStart; l < change.End || r < change.ReplEnd; l, r = l+1, r+1 {
			if !d.room() {
				continue
			}
			row := Row{Path: path.String(), Line: r + 1}
			switch {
			case l >= change.End:
				row.Right = bounded([]Span{{right[r], true}})
			case r >= change.ReplEnd:
				row.Line, row.Left = l+1, bounded([]Span{{left[l], true}})
			default:
				row.Left, row.Right = words(left[l], right[r])
			}
			d.Rows = append(d.Rows, row)
		}
	}
}

// words marks the words of each line that the other lacks.
func words(left, right string) (l, r []Span) {
	a, b := token.FindAllString(left, -1), token.FindAllString(right, -1)
	var doneA, doneB int
	for _, change := range joined(lcs.DiffLines(a, b), a) {
		same := shared(a[doneA:change.Start], doneA > 0 || doneB > 0, true)
		l = append(l, same, Span{strings.Join(a[change.Start:change.End], ""), true})
		r = append(r, same, Span{strings.Join(b[change.ReplStart:change.ReplEnd], ""), true})
		doneA, doneB = change.End, change.ReplEnd
	}
	same := shared(a[doneA:], true, false)
	return bounded(append(l, same)), bounded(append(r, same))
}

// joined makes one change of those that only a space parts, which reads as a phrase.
func joined(changes []lcs.Diff, tokens []string) (out []lcs.Diff) {
	for _, change := range changes {
		if n := len(out) - 1; n >= 0 && change.Start == out[n].End+1 && tokens[out[n].End] == " " {
			out[n].End, out[n].ReplEnd = change.End, change.ReplEnd
		} else {
			out = append(out, change)
		}
	}
	return out
}

// shared is what both sides have, less what is far from a change before or after it.
func shared(tokens []string, changeBefore, changeAfter bool) Span {
	if len(tokens) <= 3*context {
		return Span{Text: term.Cut(strings.Join(tokens, ""), maxSide/2)}
	}
	text := "…"
	if changeBefore {
		text = strings.Join(tokens[:context], "") + text
	}
	if changeAfter {
		text += strings.Join(tokens[len(tokens)-context:], "")
	}
	return Span{Text: term.Cut(text, maxSide/2)}
}

// bounded drops empty spans, and cuts the rest to maxSide. It never gives nil.
func bounded(spans []Span) []Span {
	kept, left := []Span{}, maxSide
	for _, span := range spans {
		if span.Text != "" && left >= 0 {
			kept = append(kept, Span{term.Cut(span.Text, left), span.Changed})
			left -= len(span.Text)
		}
	}
	return kept
}
