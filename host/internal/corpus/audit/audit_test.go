package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/schema"
)

var now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func check(t *testing.T, lines string, modified time.Time) Report {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.jsonl")
	if err := os.WriteFile(path, []byte(lines), 0o666); err != nil {
		t.Fatal(err)
	}
	c, faults, err := corpus.Survey(path, nil)
	number, _ := schema.Compile([]byte(`{"type": "number"}`))
	if err != nil || number == nil {
		t.Fatal(err)
	}
	return Check(Subject{Corpus: c, Faults: faults, Input: number, Output: number, Modified: modified, Now: now})
}

func codes(findings []Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Line, " ", f.Code))
	}
	return strings.Join(all, ", ")
}

func TestCases(t *testing.T) {
	r := check(t, `{"input": 1, "expected": 1}
{"input": 1.0, "expected": 1e0, "id": "again"}
{"input": 1, "expected": 2}
{"input": 1}
{"input": 1, "expected": 3, "recorded": [{"tool": "geo", "result": 3}]}
{"input": 1, "expected": 1, "assert": [{"use": "is_json"}]}
{"input": "x", "expected": "y"}
{"input": 2, "split": "dev", "recorded": true}
{"input": 2, "split": "hidden", "expected": 2}
{"expected": 1}`, now)
	if got, want := codes(r.Faults), "3 conflict, 7 input_schema, 7 output_schema, 9 invalid, 10 invalid"; got != want {
		t.Errorf("got faults %s, want %s", got, want)
	}
	if got, want := codes(r.Warnings), "0 small, 2 duplicate, 8 ignored"; got != want {
		t.Errorf("got warnings %s, want %s", got, want)
	}
}

func TestSizeAndAge(t *testing.T) {
	old := now.AddDate(0, 0, -181)
	for _, tt := range []struct {
		cases    int
		keys     string
		modified time.Time
		want     string
	}{
		{200, ``, now, ""},
		{199, ``, now, "with under 200 cases"},
		{5, `, "split": "hidden"`, now, "no rewrite can pass the gate: it must win 6 hidden groups, and the corpus has 5"},
		{200, `, "split": "hidden"`, now, "no rewrite can pass the gate: it must first do better on dev"},
		{200, `, "group": "gN"`, now, "only a large gain can be proved: a group counts once"},
		{200, ``, old, "the file last changed 181 days ago"},
		{200, `, "added": "2026-05-01"`, old, ""},
		{200, `, "added": "2025-06-01"`, now, "the newest case was added 365 days ago"},
	} {
		var lines strings.Builder
		for i := range tt.cases {
			fmt.Fprintf(&lines, "{\"input\": %d%s}\n", i, strings.ReplaceAll(tt.keys, "N", fmt.Sprint(i%24)))
		}
		r := check(t, lines.String(), tt.modified)
		if len(r.Warnings) != min(1, len(tt.want)) || tt.want != "" && !strings.HasPrefix(r.Warnings[0].Message, tt.want) || r.Dev+r.Hidden != tt.cases {
			t.Errorf("%d cases%s: got %+v, want %q", tt.cases, tt.keys, r, tt.want)
		}
	}
}
