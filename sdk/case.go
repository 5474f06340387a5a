package sdk

import "encoding/json"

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
