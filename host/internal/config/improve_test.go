package config

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/model"
)

const (
	oneModel  = "\nmodels:\n  strong: {api: openai, url: 'http://127.0.0.1:1', model: m}\n"
	twoModels = oneModel + "  weak: {api: openai, url: 'http://127.0.0.1:1', model: m}\n"
)

func TestImproveDefaults(t *testing.T) {
	p := mustLoad(t, withTool("description: d")+oneModel)
	got, err := p.Improving(p.Tools["t"], p.Tools["t"].Improve)
	assertEqual(t, err, nil)
	assertEqual(t, got, Improve{
		Model: "strong", Goal: GoalScore, Rounds: 20, Budget: DefaultBudget, Target: 1,
		Width: 1, Repairs: new(2), BriefTokens: 12_000, Cooldown: 24 * time.Hour,
	})
}

func TestImprove(t *testing.T) {
	p := mustLoad(t, withTool(`improve: {command: [./agent, -p, "a b"], env: KEY, read: [bin], timeout: 1m, goal: Speed, rounds: 1e2,
      tokens: 1_000, cost: $2, time: 1h, target: 0.9, plateau: 7, width: 3, repairs: 0, brief_tokens: 4000, cooldown: 2h}`))
	got, err := p.Improving(p.Tools["t"], p.Tools["t"].Improve)
	assertEqual(t, err, nil)
	assertEqual(t, got, Improve{
		Command: []string{filepath.Join(p.Dir, "agent"), "-p", "a b"}, Env: []string{"KEY"}, Read: []string{filepath.Join(p.Dir, "bin")},
		Timeout: time.Minute, Goal: GoalSpeed, Rounds: 100, Budget: model.Usage{Tokens: 1000, Cost: 2}, Time: time.Hour, Target: 0.9,
		Plateau: 7, Width: 3, Repairs: new(0), BriefTokens: 4000, Cooldown: 2 * time.Hour,
	})
}

func TestBadImprove(t *testing.T) {
	for text, want := range map[string]string{
		"{model: strnog}":               `did you mean "strong"`,
		"{model: strong, command: [a]}": "keep one",
		"{command: agent --yes}":        "a list",
		"{command: []}":                 "a program and its arguments",
		"{env: [KEY=sk-secret]}":        "never holds their values",
		"{cost: 0}":                     "more than 0",
		"{target: 95}":                  "from 0 to 1",
		"{round: 5}":                    `did you mean "rounds"`,
		"{auto: true}":                  `add "improve: {model: strong}"`,
		"{auto: true, model: weak}":     "score_threshold",
	} {
		_, err := Load(folder(t, FileName, withTool("improve: "+text)+twoModels))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestOverride(t *testing.T) {
	i := Improve{Command: []string{"agent"}, Rounds: 5}
	assertEqual(t, i.Override("", "model", "strong"), nil)
	assertEqual(t, i.Override("", "rounds", "6", "7"), nil)
	assertEqual(t, i.Override("", "env", "A", "B"), nil)
	assertEqual(t, i, Improve{Model: "strong", Rounds: 7, Env: []string{"A", "B"}})
	assertEqual(t, i.Override("", "brief_tokens", "x").Error(), `--brief-tokens must be a whole number from 1000 to 1000000, not "x"`)
}
