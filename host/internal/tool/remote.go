package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/hypermcp"
)

// Remote calls one tool of an upstream. A *host.Error is the tool's own failure.
// Any other error is an outage, which fails the call with CodeUnavailable.
type Remote func(ctx context.Context, args []byte) (*mcp.CallToolResult, error)

// CodeUnavailable is the error of a call that an upstream did not answer. It says
// nothing about the tool, so no comparison may count it.
const CodeUnavailable host.Code = "unavailable"

// ErrNotSent is the error of a dry run of an upstream's tool that is not read-only.
var ErrNotSent = errors.New("only served calls may reach this tool of an upstream")

// dryTimeout bounds a dry run of an upstream's tool, which has no client to give up on it.
const dryTimeout = time.Minute

// NewRemote holds an upstream's tool to a contract. Its calls have no fuel, trace
// or tape. A dry run really calls it if it is read-only, whatever else the options
// say, and otherwise gives ErrNotSent.
func NewRemote(call Remote, c contract.Contract, readOnly bool) (*Tool, error) {
	t, err := heldTo(c)
	if err != nil {
		return nil, err
	}
	t.remote, t.readOnly = call, readOnly
	return t, nil
}

// IsRemote reports whether the tool is an upstream's.
func (t *Tool) IsRemote() bool { return t.remote != nil }

// ServedOnly reports whether every dry run of the tool gives ErrNotSent.
func (t *Tool) ServedOnly() bool { return t.remote != nil && !t.readOnly }

func isDry(o *host.CallOptions) bool {
	return o.DryRun || o.Offline || o.ReplayOnly || len(o.Replay) > 0 || o.Follow != nil
}

// send makes one call of a remote tool, and leaves its outcome in o.
func (t *Tool) send(ctx context.Context, r Request, vet Vet, o *Outcome) error {
	timed := ctx
	if isDry(&r.Options) {
		if !t.readOnly {
			return ErrNotSent
		}
		var cancel func()
		timed, cancel = context.WithTimeout(ctx, dryTimeout)
		defer cancel()
	}
	began := time.Now()
	result, err := t.remote(timed, r.Args)
	elapsed := time.Since(began)
	switch failure, own := errors.AsType[*host.Error](err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case own:
		*o = Outcome{Status: Failed, Error: failure}
	case err != nil:
		*o = Outcome{Status: Failed, Error: &host.Error{Code: CodeUnavailable, Message: err.Error()}}
	default:
		if err := o.acceptRemote(t, result, r.Options.Check, vet); err != nil && !errors.Is(err, errRefused) {
			return err
		}
	}
	o.Elapsed = elapsed
	return nil
}

func (o *Outcome) acceptRemote(t *Tool, sent *mcp.CallToolResult, check func([]byte) error, vet Vet) (err error) {
	result := &hypermcp.Result{Content: sent.Content, IsError: sent.IsError}
	if sent.StructuredContent != nil {
		if result.Structured, err = json.Marshal(sent.StructuredContent); err != nil {
			return fmt.Errorf("the upstream's structured content: %w", err)
		}
	}
	err = o.acceptResult(t, result)
	if o.Status == OK || o.Status == Failed {
		o.Meta, o.Unstructured = sent.Meta, result.Structured == nil
	}
	if err != nil {
		return err
	}
	return o.submit(check, vet)
}

// acceptResult holds what an MCP result wraps to the contract.
func (o *Outcome) acceptResult(t *Tool, result *hypermcp.Result) error {
	if result.IsError {
		message := cmp.Or(fmt.Sprintf("%.2000s", result.Output()), "it reported an error, and no reason")
		*o = Outcome{Status: Failed, Error: &host.Error{Code: host.CodePluginError, Message: message}, Content: result.Content}
		return errRefused
	}
	if err := o.acceptValue(t, result.Output()); err != nil {
		return err
	}
	o.Content = result.Content
	return nil
}

// CallFromPlugin is Call for a request that a plugin made. To an upstream's tool,
// a dry run that cannot be sent is a captured write, answered with an empty object,
// and an offline one is denied.
func (t *Tool) CallFromPlugin(ctx context.Context, args []byte, opts *host.CallOptions) (Outcome, error) {
	if t.readOnly && opts.Offline {
		return Outcome{Status: Failed, Error: &host.Error{Code: host.CodeDenied, Message: "this call is offline, and reaches no upstream"}}, nil
	}
	outcome, err := t.Call(ctx, args, opts)
	if errors.Is(err, ErrNotSent) {
		return Outcome{Status: OK, Value: json.RawMessage("{}")}, nil
	}
	return outcome, err
}
