package scorers

import (
	"cmp"
	"encoding/json"
	"flag"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/scorers/schema"
	"github.com/airlock/airlock/sdk"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	CheckSchema = schema.Check
	os.Exit(m.Run())
}

func score[C any](t rapid.TB, f func(Case[C]) (sdk.Score, error), output, expected string) sdk.Score {
	t.Helper()
	s, err := f(Case[C]{Output: []byte(output), Expected: []byte(expected), HasExpected: true})
	if err != nil {
		t.Fatalf("%s against %s: %v", output, expected, err)
	}
	return s
}

// A row is a case, in JSON, and what must come of it. Empty parts are left out.
type row struct {
	input, output, expected, config, trace, usage string

	want   float64
	reason string // a part of it
	err    string // likewise
}

func raw(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

func jsonString(text string) string {
	b, _ := json.Marshal(text)
	return string(b)
}

// run goes through the SDK, so that the config is decoded as it would be.
func run[C any](t rapid.TB, f func(Case[C]) (sdk.Score, error), r row) (s sdk.Score, err error) {
	t.Helper()
	request := `{"output":` + cmp.Or(r.output, `"done"`)
	for key, part := range map[string]string{"input": r.input, "expected": r.expected, "config": r.config, "trace": r.trace, "usage": r.usage} {
		if part != "" {
			request += `,"` + key + `":` + part
		}
	}
	answer, err := sdk.NewScorer(f)([]byte(request + "}"))
	if err == nil && json.Unmarshal(answer, &s) != nil {
		t.Fatalf("the answer is %s", answer)
	}
	return s, err
}

func check[C any](t *testing.T, f func(Case[C]) (sdk.Score, error), rows ...row) {
	t.Helper()
	for i, r := range rows {
		s, err := run(t, f, r)
		if r.err != "" && (err == nil || !strings.Contains(err.Error(), r.err)) ||
			r.err == "" && (err != nil || math.Abs(s.Score-r.want) > 1e-9 || !strings.Contains(s.Reason, r.reason)) {
			t.Errorf("row %d, output %.80s: got %v, %q, %v; want %v, %q, %q", i, r.output, s.Score, s.Reason, err, r.want, r.reason, r.err)
		}
	}
}

var long = jsonString(strings.Repeat("cat ", maxOutput/4))

func TestNoLabelIsAnError(t *testing.T) {
	unlabelled := row{err: `no "expected"`}
	check(t, Exact, unlabelled)
	check(t, Fields, unlabelled)
	check(t, Levenshtein, unlabelled)
}

func TestThresholdSetsOnlyPass(t *testing.T) {
	for config, want := range map[string]bool{`{"threshold":0.5}`: true, `{"threshold":0.51}`: false} {
		if s, _ := run(t, Levenshtein, row{output: `"ab"`, expected: `"ac"`, config: config}); s.Score != 0.5 || *s.Pass != want {
			t.Errorf("%s: got %+v", config, s)
		}
	}
	check(t, Levenshtein, row{expected: `"a"`, config: `{"threshold":5}`, err: "from 0 to 1"})
}

func TestAnUnreadOutputIsMarked(t *testing.T) {
	if s, _ := run(t, Regex, row{output: long, expected: `"cat"`}); s.Score != 0 || s.Metrics["over_limit"] != 1 {
		t.Errorf("got %+v", s)
	}
}

func FuzzScoresStayInRange(f *testing.F) {
	f.Add(`{"a":[1,{"b":null}]}`, `{"a":[1],"c":{}}`)
	f.Add(`[]`, `"x"`)
	f.Add(`"I sent “a b c” {\"a\":[1]}"`, `"a b c"`)
	f.Add(`1e308`, `-1e308`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if !json.Valid([]byte(a)) || !json.Valid([]byte(b)) {
			t.Skip()
		}
		equal := score(t, Exact, a, b).Score == 1
		if s := score(t, Fields, a, b).Score; math.IsNaN(s) || s < 0 || s > 1 || (s == 1) != equal {
			t.Errorf("fields gave %v, and exact %v", s, equal)
		}
		c := row{input: b, output: a, expected: b}
		inRange := func(s sdk.Score, err error) {
			if err != nil && strings.Contains(err.Error(), "encode") || s.Score < 0 || s.Score > 1 {
				t.Errorf("got %+v, %v", s, err)
			}
		}
		inRange(run(t, BLEU, c))
		inRange(run(t, Citations, c))
		inRange(run(t, Claims, c))
		inRange(run(t, ContainsJSON, c))
		inRange(run(t, List, c))
		inRange(run(t, Number, c))
		inRange(run(t, TokenF1, c))
		if s := score(t, Levenshtein, a, b).Score; math.IsNaN(s) || s < 0 || s > 1 || (equal && s != 1) {
			t.Errorf("levenshtein gave %v, and exact %v", s, equal)
		}
	})
}
