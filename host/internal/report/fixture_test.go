package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/rollout"
)

// hostile tries to be a formula, to end whatever holds it, and to drive a terminal.
const hostile = "=1+1;@x\"'></title></pre></script><img src=x onerror=alert(1)>]]>&amp;\x1b[2J\x00\u009b\u202e\uffff\r\n-2"

func quoted(text string) json.RawMessage {
	raw, _ := json.Marshal(text)
	return raw
}

func viewOf(results ...eval.Result) View {
	return View{Subject: "greet v2", Evaluation: &rollout.Evaluation{
		Tool: "greet", Split: rollout.SplitAll, Warnings: []string{},
		Report: &eval.Report{Cases: len(results), Results: results, Scorers: []eval.ScorerMean{{Name: "exact", Weight: 1}}},
	}}
}

// sample has a case of each outcome, and a hidden one.
func sample() View {
	v := viewOf(
		eval.Result{ID: "right", Score: 1, Passed: true, Tags: []string{"easy"}, Output: quoted("Hello"), Scores: []eval.Score{{Scorer: "exact", Score: 1}}},
		eval.Result{
			ID: "wrong", Score: 0.25, Tags: []string{"easy", "formal"}, Latency: 1500, Input: json.RawMessage(`{"name":"Zoë"}`),
			Expected: quoted("Good day"), Output: quoted("Good night"), Scores: []eval.Score{{Scorer: "exact", Score: 0.25, Reason: "too late"}},
		},
		eval.Result{ID: "crash", Error: &host.Error{Code: host.CodeTrap, Message: "unreachable"}},
		eval.Result{ID: "veiled", Split: corpus.Hidden, Expected: quoted("SECRET"), Output: quoted("?"), Scores: []eval.Score{{Scorer: "exact", Reason: "expected SECRET"}}},
	)
	v.Against = &rollout.Paired{Version: "v1", Pairing: eval.Pairing{Wins: 1, Losses: 1, Ties: 2, P: 1, Changed: []eval.Change{
		{ID: "veiled", Split: corpus.Hidden, Before: 1, Output: quoted("SECRET")},
		{ID: "right", Before: 0.5, After: 1, Output: quoted("Hullo")},
	}}}
	return v
}

// filledWith has text wherever a corpus, a plugin, a model or a path can put it.
func filledWith(text string) View {
	object, fault := json.RawMessage(fmt.Sprintf(`{%s:%[1]s}`, quoted(text))), &host.Error{Code: host.Code(text), Message: text}
	v := viewOf(
		eval.Result{
			ID: text, Group: text, Tags: []string{text}, Input: quoted(text), Expected: json.RawMessage(`{}`), Output: object, Vetoed: text,
			Scores:  []eval.Score{{Scorer: text, Reason: text}},
			Denials: []host.Event{{Kind: text, Target: text}},
			Critiques: []critic.Finding{
				{Critic: text, Missing: []string{text}, Wrong: []critic.Wrong{{Path: text, Reason: text}}, Corrected: quoted(text)},
				{Critic: text, Error: fault},
			},
		},
		eval.Result{ID: "tool", Error: fault},
		eval.Result{ID: "scorer", Expected: quoted(text), Output: quoted("x"), Scores: []eval.Score{{Scorer: text, Error: fault}}},
	)
	v.Subject, v.Tool, v.Run, v.Fault, v.Inconclusive, v.Warnings = text, text, text, text, true, []string{text}
	v.Scorers[0].Name, v.Tags, v.Fields = text, map[string]eval.Tag{text: {}}, map[string]eval.Field{text: {}}
	v.Against = &rollout.Paired{Version: text, Pairing: eval.Pairing{Changed: []eval.Change{{ID: text, Before: 1, Output: quoted(text)}}}}
	return v
}

func written(t *testing.T, format func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := format(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}
