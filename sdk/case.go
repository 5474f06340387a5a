package sdk

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A Case is one call of a tool, as a scorer or critic sees it. O is the type
// of the tool's output and C that of the plugin's config. Use json.RawMessage
// for either to take any JSON, and struct{} for C to take no config.
type Case[O, C any] struct {
	Input    json.RawMessage // the tool's arguments
	Output   O
	Expected O
	// HasExpected is false when the case has no label, as with live traffic.
	// A label of null is a label.
	HasExpected bool
	Config      C               // from airlock.yaml; a key that C lacks is an error
	Trace       []Event         // what the tool did during the call
	Schema      json.RawMessage // the tool's output schema; only critics get it
	Usage       *Usage          // nil if the output was made outside Airlock
}

// Usage is what the tool's call took.
type Usage struct {
	Fuel      int64   `json:"fuel"`
	Memory    int64   `json:"memory"` // the most bytes in use
	Tokens    int64   `json:"tokens"` // of the models that it asked, also through other tools
	LatencyMS float64 `json:"latency_ms"`
	Cost      float64 `json:"cost"` // of those tokens, in the currency of the models' prices
}

// An Event is a tool's use of a capability, granted or not.
type Event struct {
	Kind   string `json:"kind"`             // such as "log", "step", "file", "http", "state", "model" or "tool"
	Op     string `json:"op,omitempty"`     // a log level, a file operation, an HTTP method
	Target string `json:"target,omitempty"` // a path, URL or key, or the name of a step, model or tool
	Detail string `json:"detail,omitempty"` // a log line, a step's value, a tool's arguments, or an outcome
	Denied bool   `json:"denied,omitempty"`
	// Captured marks a write that was held back, because the call was a dry run.
	Captured bool `json:"captured,omitempty"`
	// Failed marks an operation that was granted but did not succeed. An HTTP
	// status of 400 or more counts.
	Failed bool `json:"failed,omitempty"`
	// Tokens and Cost are what a model or tool took.
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"`
}

// wireCase keeps apart the parts of a case that different people answer for.
type wireCase struct {
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output"`
	Expected json.RawMessage `json:"expected"`
	Config   json.RawMessage `json:"config"`
	Trace    []Event         `json:"trace"`
	Schema   json.RawMessage `json:"schema"`
	Usage    *Usage          `json:"usage"`
}

// judge returns the Handler of a scorer or critic. An output that is no O is
// the tool's fault, and gets the verdict unreadable. A bad label or config is
// the operator's, and is an error whatever the output.
func judge[O, C, V any](f func(Case[O, C]) (V, error), unreadable func(reason string) V) Handler {
	warm[wireCase]()
	warm[O]()
	warm[C]()
	warm[V]()
	settle()
	return func(input []byte) ([]byte, error) {
		c, output, err := decodeCase[O, C](input)
		if err != nil {
			return nil, err
		}
		var verdict V
		if err := decodePart(output, &c.Output); err != nil {
			verdict = unreadable("the output has the wrong shape: " + err.Error())
		} else if verdict, err = f(c); err != nil {
			return nil, err
		}
		return encode(&verdict)
	}
}

// decodeCase decodes all of a case but its output.
func decodeCase[O, C any](input []byte) (c Case[O, C], output []byte, err error) {
	var w wireCase
	if err := json.Unmarshal(input, &w); err != nil {
		return c, nil, fmt.Errorf("decode case: %w", err)
	}
	c = Case[O, C]{Input: w.Input, HasExpected: w.Expected != nil, Trace: w.Trace, Schema: w.Schema, Usage: w.Usage}
	if c.HasExpected {
		if err := decodePart(w.Expected, &c.Expected); err != nil {
			return c, nil, fmt.Errorf("decode expected: %w", err)
		}
	}
	if w.Config != nil {
		dec := json.NewDecoder(bytes.NewReader(w.Config))
		dec.DisallowUnknownFields()
		if err := dec.Decode(&c.Config); err != nil {
			return c, nil, fmt.Errorf("decode config: %w", err)
		}
	}
	return c, w.Output, nil
}

// decodePart is json.Unmarshal for a part of a case, which is known to be
// valid and so need not be read again just to be kept raw.
func decodePart(part []byte, into any) error {
	if raw, ok := into.(*json.RawMessage); ok && part != nil {
		*raw = part
		return nil
	}
	return json.Unmarshal(part, into)
}
