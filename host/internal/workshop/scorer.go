package workshop

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/config"
)

// measures explain the built-in scorers whose names do not.
var measures = map[string]string{
	"exact":       "1 if the whole output equals the expected one",
	"fields":      "F1 over the output's leaf values, so a missing, wrong or extra one costs marks, and text must match in full",
	"list":        "F1 over a list's items, in any order",
	"levenshtein": "similarity by edit distance",
	"token_f1":    "F1 over words",
	"claims":      "each action that the output claims must be in the call's trace",
	"citations":   "each quotation must be in the source text",
	"ceiling":     "the call must keep under limits of fuel, time, tokens or cost",
}

// describeScorer says how a scorer counts. Of its config, which may hold what the
// operator would not show, it tells only whether case matters.
func describeScorer(s config.Scorer, alone bool) string {
	var facts []string
	if measure := measures[s.Use]; s.Builtin && measure != "" {
		facts = append(facts, measure)
	}
	var set struct {
		IgnoreCase bool `json:"ignore_case"`
	}
	if s.Builtin && json.Unmarshal(s.Config, &set) == nil && set.IgnoreCase {
		facts = append(facts, "letter case is ignored")
	}
	if s.Negate {
		facts = append(facts, "negated")
	}
	if s.Veto {
		facts = append(facts, "if it fails the case scores 0")
	}
	if !alone {
		facts = append(facts, fmt.Sprint("weight ", s.Weight))
	}
	if len(facts) == 0 {
		return s.Name
	}
	return fmt.Sprintf("%s (%s)", s.Name, strings.Join(facts, "; "))
}
