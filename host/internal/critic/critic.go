// Package critic asks a plugin what is wrong with a tool's output.
package critic

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/model"
)

// Critic is a loaded plugin that critiques outputs.
type Critic struct {
	Name   string
	Plugin *host.Plugin
	Export string
	Config json.RawMessage // empty is {}
}

// Call is one call of a tool, as a critic gets it.
type Call struct {
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Schema   json.RawMessage `json:"schema,omitempty"` // of the output
	Trace    []host.Event    `json:"trace"`
	// Seed is that of the critic's own call.
	Seed uint64 `json:"-"`
}

// Finding is what one critic said of one output. Its text comes from a plugin,
// so escape it before showing it.
type Finding struct {
	Critic        string          `json:"critic"`
	Missing       []string        `json:"missing,omitempty"`
	Wrong         []Wrong         `json:"wrong,omitempty"`
	Corrected     json.RawMessage `json:"corrected,omitempty"`
	Confidence    float64         `json:"confidence"`
	LowConfidence bool            `json:"low_confidence"`
	// Error means that the critic failed, and said nothing.
	Error *host.Error `json:"error,omitempty"`
}

// Wrong is a value that a critic objects to.
type Wrong struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// CodeInvalidCritique is the error of a critic whose answer is not a critique.
const CodeInvalidCritique host.Code = "invalid_critique"

// Critique runs the critic, without side effects. Its own failure is in the Finding.
func (c Critic) Critique(ctx context.Context, call Call, minConfidence float64) (Finding, error) {
	if len(c.Config) == 0 {
		c.Config = json.RawMessage("{}")
	}
	if call.Trace == nil {
		call.Trace = []host.Event{}
	}
	input, err := json.Marshal(struct {
		Call
		Config json.RawMessage `json:"config"`
	}{call, c.Config})
	if err != nil {
		return Finding{}, fmt.Errorf("critic %q: %w", c.Name, err)
	}
	ctx, revoke := model.Revocable(ctx)
	result, err := c.Plugin.Call(ctx, c.Export, input, &host.CallOptions{DryRun: true, Seed: call.Seed})
	if failure, ok := errors.AsType[*host.Error](err); ok {
		revoke()
		return Finding{Critic: c.Name, Error: failure}, nil
	} else if err != nil {
		return Finding{}, err
	}
	f, err := Parse(result.Output)
	if err != nil {
		revoke()
		return Finding{Critic: c.Name, Error: &host.Error{Code: CodeInvalidCritique, Message: err.Error()}}, nil //nolint:nilerr // it is the critic's failure
	}
	f.Critic, f.LowConfidence = c.Name, f.Confidence < minConfidence
	return f, nil
}
