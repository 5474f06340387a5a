package config

import (
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/model"
)

func shadowFor(calls int, window time.Duration) Shadow {
	return Shadow{Calls: calls, Window: window, Sample: 1, MaxDisagreement: 0.2, MaxIncomparable: 0.2}
}

func TestShadow(t *testing.T) {
	for text, want := range map[string]Shadow{
		"{calls: 0}": shadowFor(0, 0), "{calls: 010}": shadowFor(10, 0), "{window: 2h}": shadowFor(0, 2*time.Hour),
		`{sample: 0.5, max_disagreement: 0, max_incomparable: 1, budget: {tokens: 9, cost: 1}, ignore: [$.id, "items[*].at", "[].x", '["a.b"]']}`: {
			Calls: 200, Window: time.Hour, Sample: 0.5, MaxIncomparable: 1, Budget: &model.Usage{Tokens: 9, Cost: 1},
			Ignore: []string{"id", "items[*].at", "[*].x", `["a.b"]`},
		},
	} {
		assertEqual(t, mustLoad(t, withTool("promote: {shadow: "+text+"}")).Tools["t"].Promote.Shadow, want)
	}
}

func TestCanary(t *testing.T) {
	for text, want := range map[string]Canary{
		"{share: 0.05}": {0.05, 200, time.Hour}, "{calls: 5}": {0.1, 5, 0}, "{calls: 0}": {Share: 0.1},
	} {
		assertEqual(t, mustLoad(t, withTool("promote: {canary: "+text+"}")).Tools["t"].Promote.Canary, want)
	}
}
