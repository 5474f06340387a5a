package eval

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// pick returns the value that the scorer judges, or else nil and what is missing.
func (s *Scorer) pick(j *job) (value json.RawMessage, absence string) {
	value, source := j.outcome.Value, "the output"
	if s.Step != "" {
		if value, source = lastStep(j.outcome.Trace, s.Step), fmt.Sprintf("step %q", s.Step); value == nil {
			return nil, "the trace has no " + source
		}
	}
	if value, ok := s.Path.Get(value); ok {
		return value, ""
	}
	return nil, fmt.Sprintf("%s has no %s", source, s.Path)
}

// lastStep returns a step's value. As with an output, what is not JSON is text.
func lastStep(trace []host.Event, name string) json.RawMessage {
	for _, event := range slices.Backward(trace) {
		if event.Kind != "step" || event.Target != name {
			continue
		}
		value := []byte(event.Detail)
		if jsonx.Check(value) != nil {
			value, _ = json.Marshal(event.Detail) // a string always encodes
		}
		return value
	}
	return nil
}

// label returns what the label has at the scorer's path, or else all of it.
func (s *Scorer) label(expected json.RawMessage) json.RawMessage {
	if part, ok := s.Path.Get(expected); ok {
		return part
	}
	return expected
}

// unread reports whether the output was past the scorer's limit.
func (s Score) unread() bool { return s.Metrics["over_limit"] != 0 }

// negated turns a score over. An error stays one. Saying nothing avoids every
// forbidden word, so an empty output scores 0, unless its label is empty too.
func negated(score Score, output, label json.RawMessage) Score {
	switch {
	case score.Error != nil, score.unread():
		return score
	case blank(output) && !blank(label):
		return Score{Reason: "the output is empty, which passes no negated scorer"}
	}
	turned := Score{Score: 1 - score.Score, Metrics: score.Metrics}
	if score.Pass != nil {
		turned.Pass = new(!*score.Pass)
	}
	if !turned.Passed() {
		turned.Reason = strings.TrimSuffix(fmt.Sprintf("the output must not match, and matches by %.3g: %s", score.Score, score.Reason), ": ")
	}
	return turned
}

// blank reports whether raw is JSON with no number, boolean or visible text in it.
func blank(raw json.RawMessage) bool {
	var value any
	return json.Unmarshal(raw, &value) == nil && !hasContent(value)
}

func hasContent(value any) bool {
	switch v := value.(type) {
	case nil:
		return false
	case string:
		return strings.ContainsFunc(v, visible)
	case []any:
		return slices.ContainsFunc(v, hasContent)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), hasContent)
	}
	return true
}

func visible(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) }
