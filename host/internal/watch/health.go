package watch

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/store"
)

// figure is an automatic score that rests on enough to count.
type figure struct {
	store.Mean
	of string
}

const (
	ofCases    = "cases"
	ofCalls    = "calls"
	ofFeedback = "feedback scores"
)

func counting(f store.Figures) (figures []figure) {
	add := func(m store.Mean, least int, of string) {
		if m.Count >= least {
			figures = append(figures, figure{m, of})
		}
	}
	add(f.Corpus, 1, ofCases)
	add(f.Traffic, MinCalls, ofCalls)
	add(f.Feedback, MinRatings, ofFeedback)
	return figures
}

// weightOf is the share that ratings have in the health: none, while there are too few.
func weightOf(f store.Figures) float64 {
	if f.Ratings.Count < MinRatings {
		return 0
	}
	return f.Weight
}

func blend(automatic, ratings, weight float64) float64 { return (1-weight)*automatic + weight*ratings }

// Automatic is the lowest of the figures that count, ratings apart, or nil if none does.
func Automatic(f store.Figures) (lowest *float64) {
	for _, each := range counting(f) {
		if lowest == nil || each.Score < *lowest {
			lowest = &each.Score
		}
	}
	return lowest
}

// Health blends Automatic with the ratings. If only one of them counts it is that one,
// and if neither does, or there was a fault, it is nil.
func Health(f store.Figures) *float64 {
	switch automatic, weight := Automatic(f), weightOf(f); {
	case f.Fault != "":
		return nil
	case automatic != nil:
		return new(blend(*automatic, f.Ratings.Score, weight))
	case weight > 0:
		return &f.Ratings.Score
	}
	return nil
}

// Judge holds a cycle's health to its threshold. It gives the verdict, and the trouble
// if that is Under.
func Judge(f store.Figures) (string, Trouble) {
	switch health := Health(f); {
	case f.Fault != "":
		return Inconclusive, Trouble{}
	case health == nil:
		return Idle, Trouble{}
	case f.Threshold-*health <= rounding:
		return Good, Trouble{}
	}
	return Under, troubleOf(f)
}

func troubleOf(f store.Figures) Trouble {
	t := Trouble{Bar: f.Threshold, Weight: weightOf(f)}
	var low []string
	for _, each := range counting(f) {
		if f.Threshold-blend(each.Score, f.Ratings.Score, t.Weight) > rounding {
			t.Cases, t.Calls = t.Cases || each.of == ofCases, t.Calls || each.of == ofCalls
			low = append(low, fmt.Sprintf("%.3f on %d %s", each.Score, each.Count, each.of))
		}
	}
	health := ""
	if t.Weight > 0 {
		low = append(low, fmt.Sprintf("%.3f on %d ratings", f.Ratings.Score, f.Ratings.Count))
		health = fmt.Sprintf(", for a health of %.3f", *Health(f))
	}
	t.Why = fmt.Sprintf("it scores %s%s, under the threshold of %g", strings.Join(low, " and "), health, f.Threshold)
	return t
}
