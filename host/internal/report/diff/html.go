package diff

import (
	_ "embed" // for the template and its style
	"encoding/json"
	"html/template"
	"strings"
	"sync"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/term"
)

// CSS styles what HTML gives. The page defines its colours: --muted, --line,
// --good-wash and --bad-wash.
//
//go:embed diff.css
var CSS string

//go:embed diff.tmpl
var markup string

const maxPlace = 120 // columns

var table = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("diff").Funcs(template.FuncMap{
		"escape": term.Escape,
		"place":  func(r Row) string { return term.Clip(r.Place(), maxPlace) },
		"count":  term.Count,
		"absent": func(side []Span) bool { return side == nil },
	}).Parse(strings.ReplaceAll(markup, "\r", "")))
})

// HTML sets the two sides in a table under their titles. The left is the one to go by.
func (d Diff) HTML(left, right string) (template.HTML, error) { return d.Beside(nil, left, right) }

// Beside is HTML with a column for what a label has at each place. There is no such
// column if the label has none of them.
func (d Diff) Beside(label json.RawMessage, left, right string) (template.HTML, error) {
	var out strings.Builder
	err := table().Execute(&out, map[string]any{"Diff": d, "Left": left, "Right": right, "Expected": d.expected(label)})
	return template.HTML(out.String()), err
}

func (d Diff) expected(label json.RawMessage) (sides [][]Span) {
	for i := 0; i < len(d.Rows) && json.Valid(label); i++ {
		path, _ := jsonx.ParsePath(d.Rows[i].Path) // jsonx wrote it
		if value, ok := path.Get(label); ok && d.Rows[i].Line == 0 {
			if sides == nil {
				sides = make([][]Span, len(d.Rows))
			}
			sides[i] = []Span{{Text: whole(decode(value))[0].Text}}
		}
	}
	return sides
}
