package critics

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/airlock/airlock/scorers/schema"
	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/scorers/words"
	"github.com/airlock/airlock/sdk"
)

// RulesConfig is the config of [Rules].
type RulesConfig struct {
	Source  value.Path   `json:"source"`  // in the input
	Derived []value.Path `json:"derived"` // parts of the output that need not be in the source
}

// maxOutput is the size past which an output is not examined.
const maxOutput = 256 << 10

// Rules reports what breaks the schema, and values that are not in the source.
//
// Its confidence is no probability. It is the share of its checks that rules can
// settle: a violation, or a value found in the source. A value not found may be
// invented or only reworded, and rules cannot tell which.
func Rules(c sdk.Case[json.RawMessage, RulesConfig]) (sdk.Critique, error) {
	source, err := words.NewSource(c.Input, c.Config.Source)
	if err != nil {
		return sdk.Critique{}, err
	}
	if len(c.Output) > maxOutput {
		return objectToAll("the output is over the limit of 256 KiB"), nil
	}
	output := value.Decode(c.Output)
	broken, err := violations(c.Schema, output)
	if err != nil {
		return sdk.Critique{}, err
	}
	r := review{
		evidence: gather(source), choices: choices(c.Schema), derived: c.Config.Derived,
		broken: map[string]schema.Violation{}, found: map[string]bool{},
	}
	r.noteViolations(broken)
	if len(broken) == 0 && value.Empty(c.Output) {
		return objectToAll("the output is empty"), nil
	}
	r.Corrected, _ = r.mend(nil, output)
	if r.Corrected != nil && value.Empty(value.Encode(r.Corrected)) {
		r.Corrected = nil
	}
	if settled := len(broken) + len(r.found); settled > 0 {
		r.Confidence = float64(settled) / float64(settled+r.doubts)
	}
	return finish(r.Critique, c.Schema)
}

// A review is a critique in the making.
type review struct {
	sdk.Critique
	evidence
	choices map[any]bool
	derived []value.Path

	broken map[string]schema.Violation // by path
	found  map[string]bool             // values in the source; repeating one adds no confidence
	doubts int                         // values not in the source
}

func (r *review) noteViolations(broken []schema.Violation) {
	for _, v := range broken {
		if v.Missing {
			r.Missing = append(r.Missing, value.Clip(v.Path.String()))
		} else {
			r.object(v.Path, v.Reason)
			r.broken[v.Path.String()] = v
		}
	}
	r.Missing = slices.Compact(r.Missing)
}

func (r *review) object(p value.Path, reason string) {
	if len(r.Wrong) < maxFindings {
		r.Wrong = append(r.Wrong, sdk.Wrong{Path: value.Clip(p.String()), Reason: reason})
	}
}

// mend checks v, which is at p, and returns what should stand there, or false
// if nothing should. It never makes a value up.
func (r *review) mend(p value.Path, v any) (mended any, keep bool) {
	keep = true
	if len(r.broken) > 0 {
		if violation, ok := r.broken[p.String()]; ok {
			v, keep = convert(v, violation.Types)
		}
	}
	switch v := v.(type) {
	case map[string]any:
		object := map[string]any{}
		for s, child := range value.Children(v) {
			if child, ok := r.mend(append(p, s), child); ok {
				object[s.Key] = child
			}
		}
		return object, keep
	case []any:
		list := []any{}
		for s, child := range value.Children(v) {
			if child, ok := r.mend(append(p, s), child); ok {
				list = append(list, child)
			}
		}
		return list, keep
	}
	if !keep || !r.check(p, v) {
		return nil, false
	}
	return v, true
}

// check objects to a leaf that should be in the source and is not.
func (r *review) check(p value.Path, leaf any) bool {
	text, _ := leaf.(string)
	number, isNumber := leaf.(json.Number)
	if text += string(number); strings.TrimSpace(text) == "" || r.choices[leaf] ||
		slices.ContainsFunc(r.derived, func(d value.Path) bool { return d.Covers(p) }) {
		return true
	}
	if r.supports(text, isNumber) {
		r.found[text] = true
		return true
	}
	r.doubts++
	r.object(p, "the source does not support "+value.Clip(string(value.Encode(leaf))))
	return false
}

// convert gives a value one of the types, if that loses nothing: "17" for 17.
func convert(v any, types []string) (converted any, ok bool) {
	switch v := v.(type) {
	case json.Number:
		if slices.Contains(types, "string") {
			return string(v), true
		}
	case string:
		if _, isNumber := value.Number(v); isNumber && json.Valid([]byte(v)) && (slices.Contains(types, "number") || slices.Contains(types, "integer")) {
			return value.Decode([]byte(v)), true
		}
		if (v == "true" || v == "false") && slices.Contains(types, "boolean") {
			return v == "true", true
		}
	}
	return v, false
}
