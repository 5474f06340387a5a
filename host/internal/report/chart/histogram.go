package chart

import (
	"html/template"
	"math"
)

// Histogram counts values in bins that are drawn equally wide.
type Histogram struct {
	Title  string               // for a screen reader
	Edges  []float64            // rising, one more than there are bins
	Label  func(float64) string // writes an edge
	counts []int
}

// Linear gives the edges of n equal bins.
func Linear(low, high float64, n int) []float64 {
	edges := make([]float64, n+1)
	for i := range edges {
		edges[i] = low + (high-low)*float64(i)/float64(n)
	}
	return edges
}

// Logarithmic gives edges that go 1, 2, 5, 10 and so on, from at most low to
// over high. Both must be finite and above 0.
func Logarithmic(low, high float64) (edges []float64) {
	for decade := math.Floor(math.Log10(low)); ; decade++ {
		for _, step := range []float64{1, 2, 5} {
			edge := step * math.Pow(10, decade)
			if edge <= low {
				edges = edges[:0]
			}
			if edges = append(edges, edge); edge > high {
				return edges
			}
		}
	}
}

// Add counts a value. A bin holds its lower edge, and the outer bins also hold
// whatever lies beyond them.
func (h *Histogram) Add(value float64) {
	if h.counts == nil {
		h.counts = make([]int, len(h.Edges)-1)
	}
	bin := 0
	for bin < len(h.counts)-1 && value >= h.Edges[bin+1] {
		bin++
	}
	h.counts[bin]++
}

// Shares of a histogram's height.
const (
	baseline = 0.86 // the labels of the edges are under it
	tallest  = 0.74 // which leaves room for a count on top
)

// maxTicks is how many edges can be labelled on a phone.
const maxTicks = 7

type bar struct {
	X, Width, Middle, Top, Height float64
	Count                         int
	From, To                      string
}

type tick struct {
	X     float64
	Label string
}

// SVG draws the bars with their counts, or nothing if no value was added.
func (h *Histogram) SVG() (template.HTML, error) {
	if h.counts == nil {
		return "", nil
	}
	most, width := 0, 1/float64(len(h.counts))
	for _, n := range h.counts {
		most = max(most, n)
	}
	var bars []bar
	for i, n := range h.counts {
		x, height := float64(i)*width, tallest*visible(float64(n)/float64(most))
		bars = append(bars, bar{
			X: x + 0.06*width, Width: 0.88 * width, Middle: x + width/2, Top: baseline - height, Height: height,
			Count: n, From: h.Label(h.Edges[i]), To: h.Label(h.Edges[i+1]),
		})
	}
	var ticks []tick
	for i := 0; i < len(h.Edges); i += (len(h.Edges) + maxTicks - 1) / maxTicks {
		ticks = append(ticks, tick{float64(i) * width, h.Label(h.Edges[i])})
	}
	return draw("histogram", map[string]any{"Title": h.Title, "Bars": bars, "Ticks": ticks, "Baseline": baseline})
}
