package scorers

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/sdk"
	"github.com/airlock/airlock/sdk/sdktest"
)

// script makes every completion a verdict with these members, and returns the prompts so far.
func script(h *sdktest.Host, members string) *[]sdk.Prompt {
	var prompts []sdk.Prompt
	h.Complete = func(p sdk.Prompt) (string, error) {
		prompts = append(prompts, p)
		return "{" + regexp.MustCompile(`"token": "\w+"`).FindString(p.System) + "," + members + "}", nil
	}
	return &prompts
}

func TestJudge(t *testing.T) {
	h := sdktest.New(t)
	const config = `{"rubric":"Is polite","model":"cheap"}`
	check(t, Judge, row{config: config, err: "denied"}, row{config: `{}`, err: "no rubric"})

	prompts := script(h, `"reason":"curt","score":0.25`)
	check(t, Judge,
		row{config: config, output: `" "`, reason: "empty"},
		row{config: config, output: long, reason: "over the limit"},
		row{config: config, input: `"Hello?"`, expected: `"Good day"`, want: 0.25, reason: "curt"},
		row{expected: `"Rhymes"`, want: 0.25},
	)
	if len(*prompts) != 2 {
		t.Fatalf("%d requests", len(*prompts))
	}
	if p := (*prompts)[0]; p.Model != "cheap" || !strings.Contains(p.System, "Is polite") || !strings.Contains(p.Messages[0].Content, "Good day") {
		t.Errorf("got %+v", p)
	}
	if p := (*prompts)[1]; !strings.Contains(p.System, "Rhymes") || strings.Contains(p.Messages[0].Content, "Rhymes") {
		t.Errorf("got %+v", p)
	}

	script(h, `"reason":"superb","score":10`)
	check(t, Judge, row{config: config, err: "outside 0..1"})
	h.Complete = func(sdk.Prompt) (string, error) { return "", errors.New("cut short") }
	check(t, Judge, row{config: config, err: "cut short"})
}

func TestFactuality(t *testing.T) {
	h := sdktest.New(t)
	check(t, Factuality, row{output: `null`, expected: `"x"`, reason: "empty"}, row{err: `no "expected"`})
	for facts, want := range map[string]float64{"same": 1, "fewer": 0.5, "more": 0.5, "contradicts": 0, "unrelated": 0} {
		script(h, `"reason":"so","facts":"`+facts+`"`)
		check(t, Factuality, row{expected: `"x"`, want: want, reason: facts + ": so"})
	}
	script(h, `"reason":"so","facts":"great"`)
	check(t, Factuality, row{expected: `"x"`, err: "not one that it was offered"})
}

func TestSimilarity(t *testing.T) {
	h := sdktest.New(t)
	check(t, Similarity,
		row{output: `""`, expected: `"x"`, reason: "empty"},
		row{output: long, expected: `"x"`, reason: "over the limit"},
		row{expected: `"x"`, err: "denied"},
	)
	space := map[string][]float64{"x": {2, 0}, "near": {4, 3}, "opposite": {-1, 0}, "zero": {0, 0}, "huge": {1e200, 0}, "short": {1}}
	h.Embed = func(_ string, texts []string) (vectors [][]float64, _ error) {
		for _, text := range texts {
			vectors = append(vectors, space[text])
		}
		return vectors, nil
	}
	check(t, Similarity,
		row{output: `"x"`, expected: `["opposite","near"]`, want: 0.8},
		row{output: `"x"`, expected: `"opposite"`, reason: "cosine -1.000"},
		row{output: `"zero"`, expected: `"x"`, err: "all zeros"},
		row{output: `"huge"`, expected: `"x"`, err: "too large"},
		row{output: `"short"`, expected: `"x"`, err: "1 and 2 numbers"},
	)
}
