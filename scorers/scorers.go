// Package scorers holds Airlock's built-in scorers. They are ordinary users of
// the SDK, with no privileges; docs/scorers.md defines each exactly.
//
// The package is not a stable API: name a scorer in airlock.yaml instead.
package scorers

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/sdk"
)

// A Case is the argument of a scorer that takes any output and no config.
type Case = sdk.Case[json.RawMessage, struct{}]

// labelled decodes the two values that a comparing scorer needs.
func labelled(c Case) (output, expected any, err error) {
	if !c.HasExpected {
		return nil, nil, errors.New(`the case has no "expected": add one, or use a scorer that needs none`)
	}
	if output, err = decode(c.Output); err != nil {
		return nil, nil, fmt.Errorf("decode output: %w", err)
	}
	if expected, err = decode(c.Expected); err != nil {
		return nil, nil, fmt.Errorf("decode expected: %w", err)
	}
	return output, expected, nil
}

// Bounds on a reason, so that no output can push a scorer past its own limit.
const (
	maxListed = 10  // problems named
	maxQuoted = 200 // bytes of one value or problem
)

// summarise joins the first of total problems into a reason.
func summarise(problems []string, total int) string {
	problems = problems[:min(len(problems), maxListed)]
	reason := strings.Join(problems, "; ")
	if total > len(problems) {
		reason += fmt.Sprintf("; and %d more", total-len(problems))
	}
	return reason
}

func clip(s string) string {
	if len(s) <= maxQuoted {
		return s
	}
	return strings.ToValidUTF8(s[:maxQuoted], "") + "…"
}

func mismatch(output, expected any) string {
	return "got " + clip(canonical(output)) + ", expected " + clip(canonical(expected))
}
