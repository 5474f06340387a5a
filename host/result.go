package host

import "time"

// Result is what a call produced and what it cost. A failed call has no
// Output, but still has the rest.
type Result struct {
	Output  []byte
	Fuel    int64
	Memory  int64         // the most bytes in use, as Limits.Memory counts them
	Elapsed time.Duration // without any wait for memory, or trip to a worker
	Trace   []Event
	// Tokens and Cost are what its models and tools reported, failed ones too.
	Tokens int64
	Cost   float64
	// Tape is set if the call ran with CallOptions.Record or Follow.
	Tape *Tape `json:"-"`
}

// Event is one entry of a call's trace: a use of a capability, granted or not.
// Its text comes from the plugin, so escape it before showing it.
type Event struct {
	Kind   string `json:"kind"`             // "log", "step", "file", "http", "state", "func", "model" or "tool"
	Op     string `json:"op,omitempty"`     // a log level, a file operation, an HTTP method, a ServiceRequest's Op
	Target string `json:"target,omitempty"` // a path, URL or key, or the name of a step, model or tool
	Detail string `json:"detail,omitempty"` // a log line, a step's value, a tool's arguments, an outcome, or the grant that is missing
	Denied bool   `json:"denied,omitempty"`
	// Captured marks a write that a dry run held back.
	Captured bool `json:"captured,omitempty"`
	// Failed marks an operation that was granted but did not succeed. An HTTP
	// status of 400 or more counts.
	Failed bool `json:"failed,omitempty"`
	// Tokens and Cost are what a model or tool reported.
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"`
}

// Code says why a plugin failed.
type Code string

// The ways in which a plugin can fail.
const (
	CodeTimeout       Code = "timeout"        // it ran past Limits.Timeout
	CodeFuel          Code = "fuel"           // it ran past Limits.Fuel
	CodeMemory        Code = "memory"         // it needed more than Limits.Memory
	CodeOutput        Code = "output"         // it wrote more than Limits.Output
	CodeDenied        Code = "denied"         // it failed after asking for something not granted
	CodeBudget        Code = "budget"         // it went past the quota of a capability
	CodeTrap          Code = "trap"           // it crashed
	CodeInvalidModule Code = "invalid_module" // it cannot be loaded, or lacks the export
	CodePluginError   Code = "plugin_error"   // it reported an error of its own
)

// Error is a failure that is the plugin's doing. Any other error from this
// package, such as a cancelled context, says nothing about the plugin.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }
