// Package scorers holds Airlock's built-in scorers. They are ordinary users of
// the SDK, with no privileges; docs/scorers.md defines each exactly.
//
// Neither this package nor those under it are a stable API: name a scorer in
// airlock.yaml instead.
package scorers

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// A Case is the argument of a scorer that takes any output, and the config C.
type Case[C any] = sdk.Case[json.RawMessage, C]

func pass() (sdk.Score, error) { return sdk.Score{Score: 1, Pass: new(true)}, nil }

func fail(reason string) (sdk.Score, error) { return sdk.Score{Pass: new(false), Reason: reason}, nil }

func failEmpty() (sdk.Score, error) { return fail("the output is empty") }

// passUnless passes if there are no problems.
func passUnless(problems []string) (sdk.Score, error) {
	if len(problems) == 0 {
		return pass()
	}
	return fail(summarise(problems, len(problems)))
}

// maxOutput is the size past which a scorer whose work grows steeply does not
// read an output. Otherwise a tool could make any run inconclusive by being long.
const maxOutput = 256 << 10

// tooLong spares an output that is no more than twice its longest reference,
// since the operator chose that size.
func tooLong(output []byte, references ...json.RawMessage) bool {
	limit := maxOutput
	for _, r := range references {
		limit = max(limit, 2*len(r))
	}
	return len(output) > limit
}

func failTooLong() (sdk.Score, error) {
	return failOverLimit("the output is over the limit of 256 KiB")
}

// maxValues is to a scorer that walks a value as maxOutput is to one that reads text.
const maxValues = 200_000

func tooManyValues(output, reference []byte) bool {
	return len(output) > maxValues && value.Count(output) > max(maxValues, 2*value.Count(reference))
}

func failTooManyValues() (sdk.Score, error) {
	return failOverLimit("the output is over the limit of 200,000 values")
}

// failOverLimit is the score of an output that was not read. Its metric tells
// the host that this 0 must not be negated.
func failOverLimit(reason string) (sdk.Score, error) {
	return sdk.Score{Pass: new(false), Reason: reason, Metrics: map[string]float64{"over_limit": 1}}, nil
}

// A Threshold is the pass mark of a scorer that gives degrees.
type Threshold struct {
	Mark *float64 `json:"threshold"`
}

func (t Threshold) apply(s sdk.Score) (sdk.Score, error) {
	if t.Mark == nil {
		return s, nil
	}
	if *t.Mark < 0 || *t.Mark > 1 {
		return sdk.Score{}, fmt.Errorf("config.threshold is %v: use a score from 0 to 1", *t.Mark)
	}
	s.Pass = new(s.Score >= *t.Mark)
	return s, nil
}

// overlap is the F1 of matches among got items, against want items.
func overlap(matches, got, want int, items string) sdk.Score {
	m, g, w := float64(matches), float64(got), float64(want)
	s := sdk.Score{Score: ratio(2*m, g+w), Metrics: map[string]float64{"precision": ratio(m, g), "recall": ratio(m, w)}}
	if s.Score < 1 {
		s.Reason = fmt.Sprintf("%d of the output's %d %s match the reference's %d", matches, got, items, want)
	}
	return s
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// maxListed is how many problems a reason names.
const maxListed = 10

// summarise joins the first of total problems into a reason.
func summarise(problems []string, total int) string {
	problems = problems[:min(len(problems), maxListed)]
	reason := strings.Join(problems, "; ")
	if total > len(problems) {
		reason += fmt.Sprintf("; and %d more", total-len(problems))
	}
	return reason
}

// mismatch takes canonical JSON.
func mismatch(output, expected []byte) string {
	return "got " + value.Clip(string(output)) + ", expected " + value.Clip(string(expected))
}

func quote(text string) string { return string(value.Encode(value.Clip(text))) }
