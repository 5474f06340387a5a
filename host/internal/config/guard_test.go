package config

import (
	"strings"
	"testing"
	"time"
)

func TestGuardsAndQuotas(t *testing.T) {
	p := mustLoad(t, withTool(`guards: [is_json, {use: regex, config: {value: x}, negate: true, action: flag, min_score: 0.5}, pii.js]
critics: [rules]
critique: {inline: true, correct: 0.9}
limits: {output_tokens: 2e3}
budget: [{calls: 0, concurrency: 4}, {tokens: 1e6, cost: $2, per: 24h}]`)+`
server: {budgets: {callers: {"*": {calls: 1}, admin: {}}, tools: {"fs_*": {calls: 2}}, breaker: off}}`)
	tool := p.Tools["t"]
	var got [][2]string
	for _, g := range tool.Guards {
		got = append(got, [2]string{string(g.Action), string(g.Covers)})
	}
	assertEqual(t, got, [][2]string{{"block", "result"}, {"flag", "all"}, {"block", "all"}})
	assertEqual(t, []any{*tool.Guards[1].MinScore, tool.Critique.Sample, *tool.Critique.Correct, tool.OutputTokens}, []any{0.5, 1.0, 0.9, int64(2000)})
	assertEqual(t, tool.Budget, Quota{{Calls: new(int64(0)), Concurrency: 4, Per: time.Hour}, {Tokens: new(int64(1e6)), Cost: new(2.0), Per: 24 * time.Hour}})
	assertEqual(t, p.Server.Budgets, Budgets{
		Callers: map[string]Quota{"*": {{Calls: new(int64(1)), Per: time.Hour}}, "admin": nil},
		Tools:   []ToolQuota{{"fs_*", Quota{{Calls: new(int64(2)), Per: time.Hour}}}},
		Breaker: Breaker{Off: true},
	})
}

func TestGuardAndQuotaErrors(t *testing.T) {
	for lines, want := range map[string]string{
		"guards: [asserts]":                                              `asserts compares a result with a label`,
		"guards: [ceiling]":                                              `ceiling reads the trace or the usage`,
		"guards: [is_json, is_json]":                                     `the guard on line 4 is also named "is_json"`,
		"guards: [{use: is_json, weight: 2}]":                            `unknown key "weight"`,
		"guards: [{use: is_json, config: {a: 1}}]":                       `is_json has no config key "a"`,
		"guards: [{use: regex, negate: true, config: {values: [a, b]}}]": `add "match: any"`,
		"critique: {sample: 1}":                                          `has no critics to run`,
		"critics: [rules]\ncritique: {correct: 0.9}":                     `add "inline: true"`,
		"budget: {per: 1h}":                                              `limits nothing`,
		"budget: {calls: 1, per: 10ms}":                                  `a whole number of seconds`,
		"budget: [{calls: 1}, {cost: 1}]":                                `the same "per"`,
		"scorers: [{use: exact, limits: {output_tokens: 1}}]":            `unknown key "output_tokens"`,
	} {
		if _, err := Load(folder(t, FileName, withTool(lines))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", lines, err, want)
		}
	}
}
