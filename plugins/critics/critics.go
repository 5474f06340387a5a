// Package critics holds Airlock's built-in critics. Like the scorers, they are
// ordinary users of the SDK, and not a stable API; docs/scorers.md defines each.
package critics

import (
	"encoding/json"
	"fmt"

	"github.com/airlock/airlock/scorers/schema"
	"github.com/airlock/airlock/sdk"
)

// maxFindings is the most paths that a critique lists as missing, and as wrong.
const maxFindings = 100

// objectToAll is the critique of an output that was not examined, so it has no confidence.
func objectToAll(reason string) sdk.Critique {
	return sdk.Critique{Wrong: []sdk.Wrong{{Reason: reason}}}
}

// violations has none to report for a tool without a schema.
func violations(outputSchema json.RawMessage, v any) ([]schema.Violation, error) {
	if outputSchema == nil || string(outputSchema) == "null" {
		return nil, nil
	}
	found, err := schema.Violations(outputSchema, v)
	if err != nil {
		return nil, fmt.Errorf("the output schema: %w", err)
	}
	return found, nil
}

// finish bounds a critique, and drops a correction that breaks the schema: it
// may come to stand in for the output.
func finish(c sdk.Critique, outputSchema json.RawMessage) (sdk.Critique, error) {
	c.Missing, c.Wrong = c.Missing[:min(len(c.Missing), maxFindings)], c.Wrong[:min(len(c.Wrong), maxFindings)]
	if c.Corrected == nil {
		return c, nil
	}
	broken, err := violations(outputSchema, c.Corrected)
	if len(broken) > 0 || len(c.Missing)+len(c.Wrong) == 0 {
		c.Corrected = nil
	}
	return c, err
}
