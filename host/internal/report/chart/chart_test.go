package chart

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestLogarithmic(t *testing.T) {
	for span, want := range map[[2]float64][]float64{
		{3, 30}:    {2, 5, 10, 20, 50},
		{100, 100}: {100, 200},
		{0.7, 1}:   {0.5, 1, 2},
	} {
		if got := Logarithmic(span[0], span[1]); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", span, got, want)
		}
	}
}

func TestBrief(t *testing.T) {
	for n, want := range map[int]string{999: "999", 1260: "1.3k", 9999: "10k", 159_726: "160k"} {
		if got := brief(n); got != want {
			t.Errorf("%d: got %s, want %s", n, got, want)
		}
	}
}

func TestCharts(t *testing.T) {
	scores := &Histogram{Title: `"<b>`, Edges: Linear(0, 1, 10), Label: func(n float64) string { return fmt.Sprint(n) }}
	for _, score := range []float64{0, 0.3, 0.39, 1, 1, 1} {
		scores.Add(score)
	}
	for _, c := range []struct {
		chart interface {
			SVG() (template.HTML, error)
		}
		want string
	}{
		{scores, `aria-label="&#34;&lt;b&gt;. 0 to 0.1: 1. 0.3 to 0.4: 2. 0.9 to 1: 3."`},
		{Estimate{Value: 0.5, Low: 0.25, High: 1.5}, `class="interval" x1="25%" x2="100%"`},
		{Estimate{Value: math.NaN(), Threshold: 0.8}, `x2="80%" y1="0" y2="100%"/><circle class="dot" cx="0%"`},
		{Pair{Precision: 1, Recall: 0.125}, `class="ring" cx="12.5%"`},
		{Tally{Wins: 2, Ties: 1, Losses: 1}, `class="losses" x="75%" width="25%"`},
		{Tally{Ties: 1e6, Losses: 1}, `class="losses" x="99%" width="1%"`},
		{Tally{}, `class="wins" width="0%"`},
	} {
		if got, err := c.chart.SVG(); err != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("%+v: got %s, %v; want %s in it", c.chart, got, err, c.want)
		}
	}
}
