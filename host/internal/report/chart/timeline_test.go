package chart

import (
	"strings"
	"testing"
	"time"
)

func TestTimeline(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	svg, err := Timeline{
		Points: []Point{{day(1), 0.6}, {day(3), 1}},
		Marks:  []Mark{{day(3), "crowded", false}, {day(3), "<v1>", true}},
		Until:  day(5),
	}.SVG()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"from 0.600 to 1.000. Promotions: 1. Rollbacks: 1.", `x1="0%" x2="50%" y1="100%" y2="100%"`, `x1="50%" x2="100%" y1="0%" y2="0%"`, "▲", "▼", ">&lt;v1&gt;</text>",
	} {
		if !strings.Contains(string(svg), want) {
			t.Errorf("no %q in\n%s", want, svg)
		}
	}
	if strings.Contains(string(svg), ">crowded</text>") {
		t.Error("two labels are in one place")
	}
}

func TestTimelineOfOneScore(t *testing.T) {
	for score, want := range map[float64][2]float64{0: {0, 0.2}, 0.55: {0.4, 0.6}, 1: {0.8, 1}} {
		if s := (Timeline{Points: []Point{{Score: score}}}).scale(); [2]float64{s.low, s.high} != want {
			t.Errorf("%g is drawn from %g to %g", score, s.low, s.high)
		}
	}
}
