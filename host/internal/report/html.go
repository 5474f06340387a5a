package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/report/chart"
	"github.com/airlock/airlock/host/internal/report/diff"
	"github.com/airlock/airlock/host/internal/term"
)

// How much the page shows of what can be any length.
const (
	maxRows  = 40   // of tags, and of fields
	maxName  = 120  // columns of an id, a tag or a path
	maxText  = 500  // columns of a reason
	maxValue = 2000 // bytes of an input, a label or an output
)

var (
	//go:embed page/*.tmpl
	markup embed.FS
	//go:embed page/page.css
	style string
	//go:embed page/filter.js
	script string
)

// templates are parsed at first use, since most runs of the command write no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(pageFuncs).ParseFS(markup, "page/*.tmpl"))
})

// The templates pass every text of a case through name, text or value, which
// bound it and spell out what would hide or reorder it.
var pageFuncs = template.FuncMap{
	"name":  func(s string) string { return term.Clip(s, maxName) },
	"text":  func(s string) string { return term.Clip(s, maxText) },
	"value": showValue,

	"score":   func(n float64) string { return fmt.Sprintf("%.3f", n) },
	"signed":  func(n float64) string { return strings.Replace(fmt.Sprintf("%+.3f", n), "-", "−", 1) },
	"grouped": func(n int) string { return term.Grouped(int64(n)) },
	"rounded": func(n float64) string { return term.Grouped(int64(n)) },
	"size":    func(n float64) string { return term.Size(int64(n)) },
	"total":   term.Grouped,
	"count":   term.Count,
	"millis":  term.Millis,
	"dollars": term.Dollars,
	"minus":   func(x, y int) int { return x - y },

	"mistakes":   func(f eval.Field) float64 { return -ByMistakes(f) },
	"why":        Why,
	"outcome":    OutcomeOf,
	"objections": func(f critic.Finding) []string { return few(Objections(f)) },
	"denials":    few[host.Event],

	"estimate": func(score float64, within eval.Interval, threshold float64) (template.HTML, error) {
		return chart.Estimate{Value: score, Low: within.Low, High: within.High, Threshold: threshold}.SVG()
	},
	"pair": func(f eval.Field) (template.HTML, error) {
		return chart.Pair{Precision: f.Precision, Recall: f.Recall}.SVG()
	},
	"tally": func(p eval.Pairing) (template.HTML, error) {
		return chart.Tally{Wins: p.Wins, Ties: p.Ties, Losses: p.Losses}.SVG()
	},
}

// page is what the templates read.
type page struct {
	View
	Policy string
	Style  template.CSS
	Script template.JS

	TagNames, FieldNames []string
	Scores, Latencies    *chart.Histogram
	listing
}

// HTML writes one page that loads nothing else. Its size has a bound, however
// many cases there are, and it says what it leaves out.
func (v View) HTML(w io.Writer) error {
	// A browser hashes what it has parsed, which has no carriage returns.
	css, js := strings.ReplaceAll(style+chart.CSS+diff.CSS, "\r", ""), strings.ReplaceAll(script, "\r", "")
	cases, err := v.listing()
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, "page.tmpl", page{
		View:   v,
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hashed(css), hashed(js)),
		Style:  template.CSS(css),
		Script: template.JS(js),

		TagNames:   Lowest(v.Tags, maxRows, func(t eval.Tag) float64 { return t.Score }),
		FieldNames: Lowest(v.ShownFields(), maxRows, ByMistakes),
		Scores:     v.scores(),
		Latencies:  v.latencies(),
		listing:    cases,
	})
}

// hashed is how a content policy names the one style or script that it allows.
func hashed(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (v View) scores() *chart.Histogram {
	h := &chart.Histogram{Title: "Cases by score", Edges: chart.Linear(0, 1, 10), Label: decimal}
	for i := range v.Results {
		h.Add(v.Results[i].Score)
	}
	return h
}

// latencies has no bars if no call was timed.
func (v View) latencies() *chart.Histogram {
	h := &chart.Histogram{Title: "Calls by latency", Label: term.Millis}
	fastest, slowest := math.Inf(1), 0.0
	for i := range v.Results {
		if ms := v.Results[i].Latency; ms > 0 {
			fastest, slowest = min(fastest, ms), max(slowest, ms)
		}
	}
	if slowest == 0 {
		return h
	}
	h.Edges = chart.Logarithmic(fastest, slowest)
	for i := range v.Results {
		if ms := v.Results[i].Latency; ms > 0 {
			h.Add(ms)
		}
	}
	return h
}
