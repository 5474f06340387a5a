// Package chart draws small charts as inline SVG. They stretch to the width that
// they are given while their text keeps its size, and need neither scripts nor
// style attributes, so they work under a strict content policy.
package chart

import (
	_ "embed" // for the templates and their style
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/airlock/airlock/host/internal/term"
)

// CSS styles the charts. The page defines their colours: --ink, --muted, --line,
// --card, --accent, --good and --bad.
//
//go:embed chart.css
var CSS string

//go:embed chart.tmpl
var markup string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("chart").Funcs(template.FuncMap{
		"percent": percent,
		"brief":   brief,
		"grouped": func(n int) string { return term.Grouped(int64(n)) },
	}).Parse(strings.ReplaceAll(markup, "\r", "")))
})

// percent writes a share of a chart's width or height, which it never leaves.
func percent(share float64) string {
	if math.IsNaN(share) {
		share = 0
	}
	return fmt.Sprintf("%.4g%%", math.Round(1e4*min(max(share, 0), 1))/100)
}

// brief writes a count narrowly enough to stand on a bar.
func brief(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 9950:
		return fmt.Sprintf("%.1fk", float64(n)/1000)
	}
	return fmt.Sprintf("%.0fk", float64(n)/1000)
}

func draw(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// Estimate is a value between 0 and 1, drawn as a dot on its interval.
type Estimate struct {
	Value, Low, High float64
	Threshold        float64 // a line to judge it by; 0 draws none
}

// SVG draws it one line high, to stand in a table with others.
func (e Estimate) SVG() (template.HTML, error) { return draw("estimate", e) }

// Change is a difference between two scores, drawn as a dot on its interval, beside a
// line for no change.
type Change struct {
	Value, Low, High float64
	Reach            float64 // how far the scale goes each way
}

// SVG draws it one line high, to stand in a table with others.
func (c Change) SVG() (template.HTML, error) {
	at := func(x float64) float64 { return 0.5 + x/c.Reach/2 }
	return draw("change", map[string]any{"Change": c, "Value": at(c.Value), "Low": at(c.Low), "High": at(c.High)})
}

// Pair is a precision and a recall, drawn as a dot and a ring on one line.
type Pair struct{ Precision, Recall float64 }

// SVG draws it one line high, to stand in a table with others.
func (p Pair) SVG() (template.HTML, error) { return draw("pair", p) }

// Tally is how a paired comparison came out, case by case.
type Tally struct{ Wins, Ties, Losses int }

// SVG draws one bar in three parts.
func (t Tally) SVG() (template.HTML, error) {
	total := float64(t.Wins + t.Ties + t.Losses)
	wins, losses := visible(float64(t.Wins)/total), visible(float64(t.Losses)/total)
	return draw("tally", map[string]any{"Tally": t, "Wins": wins, "Losses": losses, "LossesFrom": 1 - losses})
}

// visible keeps one case in a million from vanishing.
func visible(share float64) float64 {
	if share > 0 {
		return max(share, 0.01)
	}
	return 0
}
