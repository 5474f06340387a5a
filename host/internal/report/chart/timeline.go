package chart

import (
	"fmt"
	"html/template"
	"math"
	"time"
)

// Timeline is a score between 0 and 1 over time. Each holds until the next.
type Timeline struct {
	Points []Point // oldest first
	Marks  []Mark  // oldest first
	Until  time.Time
	Small  bool // draws it one line high, with no text
}

// Point is a score as it was measured.
type Point struct {
	Time  time.Time
	Score float64
}

// Mark is a promotion, or else a rollback. They differ in shape as well as in colour.
type Mark struct {
	Time    time.Time
	Version string
	Back    bool
}

const (
	minute = "2006-01-02 15:04"
	// labelWidth is the share of a phone's chart that the label of a mark takes.
	labelWidth = 0.08
	// maxDots is how many points can be told apart. More are drawn as only a line.
	maxDots = 40
)

type step struct {
	X, Until, Before, Y float64
	Title               string
}

type flag struct {
	X            float64
	Label, Title string
	Back         bool
}

type level struct {
	Y     float64
	Label string
}

// scale places times and scores, as shares of the width and height.
type scale struct {
	from, to  time.Time
	low, high float64
}

func (s scale) x(t time.Time) float64 {
	return float64(t.Sub(s.from)) / float64(max(s.to.Sub(s.from), 1))
}
func (s scale) y(score float64) float64 { return (s.high - score) / (s.high - s.low) }

// scale spans whole tenths, and at least two, so that noise does not look like a fall.
func (t Timeline) scale() scale {
	s := scale{from: t.Until, to: t.Until}
	low, high := 10.0, 0.0
	for _, p := range t.Points {
		low, high = min(low, math.Floor(10*p.Score)), max(high, math.Ceil(10*p.Score))
	}
	if len(t.Points) == 0 {
		low, high = 0, 10
	} else {
		s.from = t.Points[0].Time
	}
	if len(t.Marks) > 0 && t.Marks[0].Time.Before(s.from) {
		s.from = t.Marks[0].Time
	}
	low = max(min(low, high-2), 0)
	s.low, s.high = low/10, max(high, low+2)/10
	return s
}

// SVG draws it, or nothing if it has neither points nor marks.
func (t Timeline) SVG() (template.HTML, error) {
	if len(t.Points)+len(t.Marks) == 0 {
		return "", nil
	}
	s := t.scale()
	var levels []level
	for _, score := range []float64{s.low, (s.low + s.high) / 2, s.high} {
		levels = append(levels, level{s.y(score), fmt.Sprintf("%.2f", score)})
	}
	return draw("timeline", map[string]any{
		"Small": t.Small, "Summary": t.summary(), "Levels": levels, "Steps": t.steps(s), "Flags": t.flags(s),
		"From": s.from.Local().Format(minute), "To": s.to.Local().Format(minute),
	})
}

func (t Timeline) steps(s scale) []step {
	steps := make([]step, len(t.Points))
	for i, p := range t.Points {
		steps[i] = step{X: s.x(p.Time), Until: 1, Before: s.y(t.Points[max(i-1, 0)].Score), Y: s.y(p.Score)}
		if i > 0 {
			steps[i-1].Until = steps[i].X
		}
		if !t.Small && len(steps) <= maxDots {
			steps[i].Title = fmt.Sprintf("%.3f at %s", p.Score, p.Time.Local().Format(minute))
		}
	}
	return steps
}

// flags labels the latest of those that crowd each other.
func (t Timeline) flags(s scale) []flag {
	flags, next := make([]flag, len(t.Marks)), math.Inf(1)
	for i := len(flags) - 1; i >= 0; i-- {
		m, what := t.Marks[i], "%s went live at %s"
		if m.Back {
			what = "rolled back to %s at %s"
		}
		flags[i] = flag{X: s.x(m.Time), Back: m.Back, Title: fmt.Sprintf(what, m.Version, m.Time.Local().Format(minute))}
		if !t.Small && next-flags[i].X >= labelWidth {
			flags[i].Label, next = m.Version, flags[i].X
		}
	}
	return flags
}

// summary is for a screen reader.
func (t Timeline) summary() string {
	back := 0
	for _, m := range t.Marks {
		if m.Back {
			back++
		}
	}
	moves := fmt.Sprintf("Promotions: %d. Rollbacks: %d.", len(t.Marks)-back, back)
	if len(t.Points) == 0 {
		return "No score yet. " + moves
	}
	return fmt.Sprintf("The score went from %.3f to %.3f. %s", t.Points[0].Score, t.Points[len(t.Points)-1].Score, moves)
}
