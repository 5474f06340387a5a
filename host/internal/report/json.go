package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/term"
)

// JSON writes the evaluation as term.Writer.JSON would, but one case at a time.
// It holds hidden cases too.
func (v View) JSON(w io.Writer) error {
	outline, err := v.outline()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for line := range strings.Lines(outline + "\n") {
		switch {
		case strings.HasPrefix(line, `  "results": []`):
			err = fill(out, line, v.Results)
		case strings.HasPrefix(line, `    "changed": []`):
			err = fill(out, line, v.Against.Changed)
		default:
			_, err = out.WriteString(line)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// outline is the JSON with its two long lists left empty. No string can pass for
// the line of one, since a string holds no line feed.
func (v View) outline() (string, error) {
	e, summary := *v.Evaluation, *v.Report
	e.Report, summary.Results = &summary, []eval.Result{}
	if e.Against != nil {
		against := *e.Against
		e.Against, against.Changed = &against, []eval.Change{}
	}
	return term.EncodeJSON(e, "")
}

// fill writes a line of the outline with items between its brackets.
func fill[T any](out io.Writer, line string, items []T) error {
	indent := line[:strings.IndexByte(line, '"')]
	before, after, _ := strings.Cut(line, "[]")
	lead := before + "["
	for i := range items {
		item, err := term.EncodeJSON(&items[i], indent+"  ")
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s\n%s  %s", lead, indent, item); err != nil {
			return err
		}
		lead, line = ",", "\n"+indent+"]"+after
	}
	_, err := io.WriteString(out, line) // what is left of it
	return err
}
