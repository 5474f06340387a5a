package scorers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/scorers/value"
	"github.com/airlock/airlock/sdk"
)

// ClaimsConfig is the config of [Claims].
type ClaimsConfig struct {
	Rules []ClaimRule `json:"rules"` // in place of the defaults
}

// A ClaimRule says how an output makes a claim, and what would bear it out.
type ClaimRule struct {
	Field   value.Path `json:"field"`
	Pattern string     `json:"pattern"` // in the field, or else in the whole output
	Kind    string     `json:"kind"`
	Op      string     `json:"op"`     // "write" is any change
	Target  string     `json:"target"` // a part of it
}

// Claims scores 0 if the output claims an action that is not in the trace.
func Claims(c Case[ClaimsConfig]) (sdk.Score, error) {
	done, err := operations(c.Trace)
	switch {
	case err != nil:
		return sdk.Score{}, err
	case idle(c):
		return failEmpty()
	case tooLong(c.Output):
		return failTooLong()
	}
	output := value.Decode(c.Output)
	if len(c.Config.Rules) == 0 {
		return passUnless(unfoundedActions(output, done))
	}
	var problems []string
	for i, r := range c.Config.Rules {
		claim, err := r.claim(output)
		if err != nil {
			return sdk.Score{}, fmt.Errorf("config.rules[%d]: %w", i, err)
		}
		if claim != "" && !slices.ContainsFunc(done, r.bearsOut) {
			needed := strings.Join(strings.Fields(r.Kind+" "+r.Op+" "+r.Target), " ")
			problems = append(problems, unfounded(claim, cmp.Or(needed, "operation")))
		}
	}
	return passUnless(problems)
}

func unfounded(claim, needed string) string {
	return "claims " + quote(claim) + ", but the trace has no successful " + needed
}

// claim returns the part of the output that makes the claim, or "".
func (r ClaimRule) claim(output any) (string, error) {
	if len(r.Field) == 0 && r.Pattern == "" {
		return "", errors.New("say what makes the claim: set field, pattern or both")
	}
	if !slices.Contains([]string{"", "http", "file", "state", "tool", "model", "func"}, r.Kind) {
		return "", fmt.Errorf("kind is %.20q: use http, file, state, tool, model or func", r.Kind)
	}
	re, err := regexp.Compile("(?i)" + r.Pattern)
	if err != nil {
		return "", err
	}
	for _, part := range r.Field.All(output) {
		raw := value.Encode(part)
		if r.Pattern == "" && part != false && string(raw) != "0" && !value.Empty(raw) {
			return r.Field.String() + ": " + value.Text(raw), nil
		}
		if match := re.FindString(value.Text(raw)); match != "" {
			return match, nil
		}
	}
	return "", nil
}

func (r ClaimRule) bearsOut(e sdk.Event) bool {
	return (r.Kind == "" || r.Kind == e.Kind) && strings.Contains(e.Target, r.Target) &&
		(r.Op == "" || strings.EqualFold(r.Op, e.Op) || r.Op == "write" && changes(e))
}

// changes gives a call of a tool the benefit of the doubt: the trace does not
// say what that did.
func changes(e sdk.Event) bool {
	reads := []string{"get", "head", "options", "read", "list", "open", "stat", "readlink", "complete", "embed"}
	return !slices.Contains(reads, strings.ToLower(e.Op))
}
