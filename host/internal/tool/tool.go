// Package tool is the one path by which a tool is called, whether it is being
// evaluated, shadowed or served: arguments checked, plugin run, result checked.
package tool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/hypermcp"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/schema"
)

// Tool is a plugin, or an upstream's tool, held to a contract. It is safe for concurrent use.
type Tool struct {
	plugin        *host.Plugin
	export        string
	input, output *schema.Schema

	hyper hypermcp.Version // zero for an ordinary plugin
	inner string           // which of a hyper-mcp plugin's tools it is

	remote   Remote // in place of a plugin
	readOnly bool   // of a remote
}

// New binds one export of a plugin to a contract. The plugin stays the caller's
// to close. A plugin that lacks the export gives a *host.Error.
func New(plugin *host.Plugin, export string, c contract.Contract) (*Tool, error) {
	if exports := plugin.Exports(); !slices.Contains(exports, export) {
		return nil, &host.Error{
			Code:    host.CodeInvalidModule,
			Message: fmt.Sprintf("the module does not export %q; it exports %.40q", export, exports[:min(len(exports), 10)]),
		}
	}
	t, err := heldTo(c)
	if err != nil {
		return nil, err
	}
	t.plugin, t.export = plugin, export
	return t, nil
}

func heldTo(c contract.Contract) (*Tool, error) {
	input, err := schema.Compile(c.InputSchema)
	if err != nil {
		return nil, fmt.Errorf("input_schema: %w", err)
	}
	output, err := schema.Compile(c.OutputSchema)
	if err != nil {
		return nil, fmt.Errorf("output_schema: %w", err)
	}
	return &Tool{input: input, output: output}, nil
}

// Status says how a call ended.
type Status string

// The ways in which a call can end.
const (
	OK               Status = "ok"
	InvalidArguments Status = "invalid_arguments" // the plugin was not called
	Failed           Status = "failed"            // the plugin failed
	InvalidResult    Status = "invalid_result"    // the plugin's output broke the contract
	Blocked          Status = "blocked"           // the call's Check or Vet refused the result
)

// Outcome is what came of a call.
type Outcome struct {
	Status Status
	// Error is set unless Status is OK. For Failed it is the plugin's own, and for
	// Blocked the Check's; otherwise its code is the Status.
	Error *host.Error
	// Value is the result as JSON, set only when Status is OK. Output that is
	// not JSON is text, and is a JSON string here.
	Value json.RawMessage
	// Content is what a hyper-mcp plugin or an upstream has for the client, if
	// Status is OK or the tool itself reported the error.
	Content []mcp.Content
	// Meta is an upstream's own _meta. Unstructured means that it sent no
	// structured content, so that Value was made from its Content.
	Meta         map[string]any
	Unstructured bool
	// Result has the cost and the trace, and the plugin's output unchecked.
	host.Result
}

// Call runs the tool on args, which are taken as {} when empty. The error is
// only for what is neither the caller's nor the plugin's fault, such as a
// cancelled context. A call with an invalid result saves no state.
//
// The options' Check sees only a result that keeps to the contract, as JSON. A
// *host.Error from it makes the call Blocked, and any other is Call's own.
func (t *Tool) Call(ctx context.Context, args []byte, opts *host.CallOptions) (Outcome, error) {
	outcomes, err := t.Batch(ctx, []Request{{args, *cmp.Or(opts, &host.CallOptions{})}})
	if err != nil {
		return Outcome{}, err
	}
	return outcomes[0], nil
}

// Request is the arguments of one Call.
type Request struct {
	Args    []byte
	Options host.CallOptions
}

// Batch is Call for each request in turn; see host.Plugin.Batch.
func (t *Tool) Batch(ctx context.Context, requests []Request) ([]Outcome, error) {
	ctx, vet := takeVet(ctx)
	outcomes := make([]Outcome, len(requests))
	var calls []host.BatchCall
	var called []*Outcome
	for i, r := range requests {
		if len(r.Args) == 0 {
			r.Args = []byte("{}")
		}
		if err := t.checkArguments(r.Args); err != nil {
			outcomes[i] = invalid(InvalidArguments, "invalid arguments", err, host.Result{})
			continue
		}
		if t.remote != nil {
			if err := t.send(ctx, r, vet, &outcomes[i]); err != nil {
				return nil, err
			}
			continue
		}
		check := r.Options.Check
		r.Options.Check = func(output []byte) error {
			if err := outcomes[i].accept(t, output); err != nil {
				return err
			}
			return outcomes[i].submit(check, vet)
		}
		calls, called = append(calls, host.BatchCall{Input: r.Args, Options: r.Options}), append(called, &outcomes[i])
	}
	t.run(ctx, calls)
	for i, call := range calls {
		if err := called[i].settle(call); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (t *Tool) run(ctx context.Context, calls []host.BatchCall) {
	if t.hyper == 0 && t.remote == nil {
		t.plugin.Batch(ctx, t.export, calls)
		return
	}
	for i, c := range calls {
		calls[i].Result, calls[i].Err = t.hyper.Call(ctx, t.plugin, t.inner, c.Input, &c.Options)
	}
}

// errRefused ends a call whose outcome accept has already set.
var errRefused = errors.New("the output was refused")

// accept holds the output of a call that has not yet ended to the contract.
func (o *Outcome) accept(t *Tool, output []byte) error {
	if t.hyper != 0 {
		return o.acceptMCP(t, output)
	}
	return o.acceptValue(t, output)
}

func (o *Outcome) acceptValue(t *Tool, output []byte) error {
	value, err := t.checkResult(output)
	if err != nil {
		*o = invalid(InvalidResult, "invalid result", err, host.Result{Output: output})
		return errRefused
	}
	*o = Outcome{Status: OK, Value: value, Result: host.Result{Output: output}}
	return nil
}

// settle completes the outcome of a call that has ended.
func (o *Outcome) settle(call host.BatchCall) error {
	if failure, ok := errors.AsType[*host.Error](call.Err); ok {
		*o = Outcome{Status: Failed, Error: failure}
	} else if call.Err != nil && !errors.Is(call.Err, errRefused) {
		return call.Err
	}
	call.Result.Output = o.Output
	o.Result = call.Result
	if errors.Is(call.Err, errRefused) && o.Status == Failed {
		o.Error = blameDenial(o.Error, o.Trace)
	}
	return nil
}

func invalid(status Status, what string, cause error, result host.Result) Outcome {
	failure := &host.Error{Code: host.Code(status), Message: what + ": " + cause.Error()}
	return Outcome{Status: status, Error: failure, Result: result}
}

func (t *Tool) checkArguments(args []byte) error {
	if len(args) > host.MaxInput {
		return fmt.Errorf("%d bytes is over the limit of %d MiB for a request", len(args), host.MaxInput>>20)
	}
	if t.input == nil {
		return jsonx.Check(args)
	}
	return t.input.Validate(args) // checks syntax and nesting too
}

func (t *Tool) checkResult(output []byte) (json.RawMessage, error) {
	if err := jsonx.Check(output); err != nil {
		switch {
		case !utf8.Valid(output):
			return nil, errors.New("the output is not UTF-8")
		case deepJSON(output):
			return nil, err
		}
		output, _ = json.Marshal(string(output)) // a string always encodes
	}
	if t.output == nil {
		return output, nil
	}
	return output, t.output.Validate(output)
}

// deepJSON tells JSON that jsonx refused for its nesting from text that merely
// has many brackets. encoding/json gives up at a depth of its own, and says so
// only in words.
func deepJSON(output []byte) bool {
	if start := bytes.TrimSpace(output); len(start) == 0 || start[0] != '[' && start[0] != '{' {
		return false
	}
	err := json.Unmarshal(output, new(json.RawMessage))
	return err == nil || strings.Contains(err.Error(), "exceeded max depth")
}
