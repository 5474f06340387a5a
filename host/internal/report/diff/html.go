package diff

import (
	_ "embed" // for the template and its style
	"html/template"
	"strings"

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

var table = template.Must(template.New("diff").Funcs(template.FuncMap{
	"escape": term.Escape,
	"place":  func(r Row) string { return term.Clip(r.Place(), maxPlace) },
	"count":  term.Count,
	"absent": func(side []Span) bool { return side == nil },
}).Parse(markup))

// HTML sets the two sides in a table under their titles. The left is the one to go by.
func (d Diff) HTML(left, right string) (template.HTML, error) {
	var out strings.Builder
	err := table.Execute(&out, map[string]any{"Diff": d, "Left": left, "Right": right})
	return template.HTML(out.String()), err
}
