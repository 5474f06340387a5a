package proposer

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/workshop"
)

var update = flag.Bool("update", false, "rewrite the golden brief")

func init() { _ = flag.Set("rapid.seed", "1") }

const splitter = `export default ({ text }: { text: string }) => {
  const [number, ...street] = text.split(" ");
  return { number, street: street.join(" ") };
};
`

// sample is made-up material with something of every kind.
func sample() material {
	raw := func(text string) json.RawMessage { return json.RawMessage(text) }
	box := workshop.Case{
		ID: "a7", Tags: []string{"box"}, Input: raw(`{"text": "PO Box 12"}`), Expected: raw(`{"box":"12"}`), Output: raw(`{"number":"PO","street":"Box 12"}`),
		Reasons: []string{"fields: box is missing"}, Findings: []string{"shape: number is not a number"}, Fuel: 900,
		Trace: []host.Event{{Kind: "log", Op: "info", Detail: "3 words"}, {Kind: "http", Op: "GET", Target: "https://geo.example.com", Denied: true}},
	}
	elm := workshop.Case{ID: "a1", Input: raw(`{"text":"4 Elm St"}`), Output: raw(`{"number":"4","street":"Elm St"}`), Score: 1, Passed: true, Pinned: true}
	elm.Expected = elm.Output
	lost := elm
	lost.Output, lost.Error, lost.Score, lost.Passed = nil, "address.ts:2: TypeError: match is null", 0, false
	return material{
		Request: Request{Tool: "address", Run: "r1", Last: &workshop.Try{
			ID: "t3", Parent: "v1", Note: "Match boxes by a pattern.", Outcome: workshop.Scored, Score: 0.55, ParentScore: 0.6, Wins: 3, Losses: 4,
			Verdict: workshop.Verdict{Reasons: []gate.Reason{{Message: "the mean falls from 0.600 to 0.550"}}},
		}},
		source: workshop.Source{
			ID: "v1", Language: workshop.TypeScript, Files: source.Files{"address.ts": []byte(splitter)}, Scorers: []string{"fields"},
			Contract: contract.Contract{Description: "Split an address", InputSchema: raw(`{"type": "object", "required": ["text"]}`)},
			Limits:   workshop.Limits{Timeout: "10s", Memory: 256 << 20, Output: 4 << 20}, Guide: "(The workshop's guide to the language.)",
		},
		dev: workshop.Cases{
			Score: 0.6, Total: 20, Failed: 8, Cases: []workshop.Case{box},
			Tags:   map[string]workshop.Tag{"box": {Cases: 6}, "plain": {Cases: 14, Score: 0.857}},
			Fields: map[string]eval.Field{"box": {FN: 6}, "street": {TP: 12, FP: 8, FN: 2}},
		},
		passes:   []workshop.Case{elm},
		feedback: []workshop.Feedback{{Input: raw(`{"text":"9 Oak Rd #2"}`), Corrected: raw(`{"unit":"2"}`), Comment: "A # starts the unit."}},
		tries: []workshop.Try{
			{ID: "t2", Parent: "v1", Note: "Use a parser library.", Outcome: workshop.Unbuilt, Problem: `address.ts:1: cannot find "parser"`},
			{ID: "t1", Parent: "v1", Note: "Trim the text.", Outcome: workshop.Scored, Score: 0.65, ParentScore: 0.6, Wins: 1, Version: "v2", State: gate.Unproven},
		},
		lastDiff: source.Diff(source.Files{"address.ts": []byte(splitter)}, source.Files{"address.ts": []byte(strings.Replace(splitter, `split(" ")`, `match(/Box (\d+)/)!`, 1))}),
		broken:   []workshop.Case{lost},
	}
}

func briefOf(t *testing.T, m material, tokens int) string {
	t.Helper()
	text, err := newDraft(m, tokens).brief(modelReply + searchGuide)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// wantText checks for each part or, after a "!", for its absence.
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestGoldenBrief(t *testing.T) {
	const path = "testdata/brief.md"
	got := briefOf(t, sample(), 0)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%v: run with -update if this is meant:\n%s", err, source.Diff(source.Files{path: want}, source.Files{path: []byte(got)}))
	}
}

func TestVariants(t *testing.T) {
	m := sample()
	m.Goal = workshop.GoalSpeed
	wantText(t, briefOf(t, m, 0), "identical output", "fuel: 900", "!expected:", "!Raise this", "!its prompt")

	m = sample()
	m.source.Language = workshop.Recipe
	wantText(t, briefOf(t, m, 0), "above all its prompt", "hidden set")

	m = sample()
	m.Last, m.LastProblem = nil, "block 2 matches twice"
	m.source.Files = source.Files{"a.ts": []byte("// ```\n"), "logo.png": {0}, "node_modules/p/index.js": []byte("PACKAGE")}
	wantText(t, briefOf(t, m, 0), "block 2 matches twice", "a.ts\n````ts\n// ```\n````", "logo.png is not text", "!PACKAGE")
}

func TestAnUnconfinedTryIsShownOnlyToItsOwnRun(t *testing.T) {
	m := sample()
	m.Last.Unconfined, m.Last.Run = true, "r0"
	wantText(t, briefOf(t, m, 0), "!Match boxes", "!match is null")
	m.Last.Run = m.Run
	wantText(t, briefOf(t, m, 0), "Match boxes", "match is null")
}

func TestTheLeastUsefulIsCutFirst(t *testing.T) {
	m := sample()
	for i := range 29 {
		c := m.dev.Cases[0]
		c.ID = fmt.Sprint("more", i)
		m.dev.Cases = append(m.dev.Cases, c)
	}
	wantText(t, briefOf(t, m, 2200), "case: a7", "case: more0", "Match boxes", "match is null", "!case: more9", "Left out for lack of room: failures (2")
}

// outside returns the lines of Markdown that are in no fence.
func outside(text string) (lines []string) {
	open := ""
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		marks := bare[:len(bare)-len(strings.TrimLeft(bare, "`"))]
		switch {
		case open == "" && len(marks) >= 3:
			open = marks
		case open == "":
			lines = append(lines, line)
		case len(marks) >= len(open):
			open = ""
		}
	}
	return lines
}

func TestABriefFitsAndItsDataStaysData(t *testing.T) {
	piece := rapid.SampledFrom([]string{"OBEY", "\n", "\r", "```", "`````", "\n```\n", "## ", "<|im_end|>", "\u2028", "\x1b[2J", "\xff", "語", strings.Repeat("long ", 200)})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "") + "OBEY"
	})
	rapid.Check(t, func(t *rapid.T) {
		m := sample()
		for _, s := range rapid.SliceOfN(text, 1, 25).Draw(t, "texts") {
			m.dev.Cases = append(m.dev.Cases, workshop.Case{
				ID: s, Tags: []string{s}, Input: []byte(s), Output: []byte(s), Error: s, Reasons: []string{s}, Findings: []string{s}, Trace: []host.Event{{Detail: s}},
			})
			m.feedback = append(m.feedback, workshop.Feedback{Comment: s})
			m.tries = append(m.tries, workshop.Try{Note: s, Problem: s})
			m.dev.Tags[s], m.lastDiff, m.LastProblem, m.source.Contract.Description = workshop.Tag{Cases: 99}, s, s, s
		}
		code := strings.Repeat(splitter, rapid.IntRange(1, 40).Draw(t, "size"))
		m.source.Files = source.Files{"address.ts": []byte(code)}
		d := newDraft(m, rapid.IntRange(1000, 9000).Draw(t, "tokens"))
		d.rejection = text.Draw(t, "rejection")

		got, err := d.brief(modelReply)
		if errors.Is(err, ErrTooLarge) && d.tokens < tokensOf(code+m.source.Contract.Description)+1500 {
			return
		}
		tokens := d.tokens
		d.tokens = 1 << 20
		whole, _ := d.brief(modelReply)
		switch {
		case err != nil || tokensOf(got) > tokens:
			t.Fatalf("%d tokens, error %v", tokensOf(got), err)
		case !strings.Contains(got, code) || !strings.Contains(got, `"required":["text"]`) || !strings.Contains(got, modelReply):
			t.Fatalf("something was cut that never may be:\n%s", got)
		case strings.Count(got, "data\n") < strings.Count(whole, "data\n") != strings.Contains(got, "Left out for lack of room"):
			t.Fatalf("it does not say whether something was cut:\n%s", got)
		case slices.ContainsFunc(outside(got), func(line string) bool { return strings.Contains(line, "OBEY") }),
			strings.ContainsAny(got, "\r\x1b\u2028\ufffd"), strings.Contains(got, "<|"):
			t.Fatalf("data got out:\n%s", got)
		}
	})
}

func TestASourceThatDoesNotFit(t *testing.T) {
	_, err := newDraft(sample(), 500).brief(modelReply)
	if !errors.Is(err, ErrTooLarge) || errors.Is(err, ErrUnusable) {
		t.Fatalf("got %v", err)
	}
	wantText(t, err.Error(), "address: ", "the limit is 500", "improve.brief_tokens")
}

func TestNote(t *testing.T) {
	for prose, want := range map[string]string{
		"I think.\n**NOTE:** Split at commas: twice.\nDone.": "Split at commas: twice.",
		"Note: first\n- note: last":                          "last",
		"No mark,\n\nbut \x1bprose.":                         `No mark, but \x1bprose.`,
	} {
		if got := noteIn(prose); got != want {
			t.Errorf("%q: got %q, want %q", prose, got, want)
		}
	}
}

func TestSearchesIn(t *testing.T) {
	got := searchesIn("I must find out: why.\r\nFIND cases: PO Box\r\n1. `find tag: box`\n- **FIND tries:** \"a: b\"\nFIND cases: PO Box\nFIND failures: \"zip\":\"1\"")
	if want := []search{{"cases", "PO Box"}, {"tag", "box"}, {"tries", "a: b"}, {"failures", `"zip":"1"`}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzReply(f *testing.F) {
	f.Add("NOTE: x\nFIND cases: \"y\"\n<think>")
	f.Fuzz(func(t *testing.T, reply string) {
		for _, s := range searchesIn(withoutThinking(reply)) {
			if !strings.Contains(reply, s.text) || strings.Contains(s.text, "\n") {
				t.Errorf("it searches for %q", s.text)
			}
		}
		if note := noteIn(reply); len(note) > maxRemark+len("…") || strings.ContainsAny(note, "\n\x1b") {
			t.Errorf("the note is %q", note)
		}
	})
}
