package tool

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/hypermcp"
)

// NewInner is New for the named tool of a hyper-mcp plugin. The contract, and
// Outcome.Value, are about what its MCP result wraps.
func NewInner(plugin *host.Plugin, name string, c contract.Contract) (*Tool, error) {
	version := hypermcp.Detect(plugin.Exports())
	t, err := New(plugin, version.Export(), c)
	if err != nil {
		return nil, err
	}
	t.hyper, t.inner = version, name
	return t, nil
}

func (o *Outcome) acceptMCP(t *Tool, output []byte) error {
	result, err := hypermcp.ParseResult(output)
	if err != nil {
		*o = invalid(InvalidResult, "invalid result", fmt.Errorf("not an MCP tool result: %w", err), host.Result{Output: output})
		return errRefused
	}
	return o.acceptResult(t, result)
}

// blameDenial does for an error inside a result what the host does for any other.
func blameDenial(failure *host.Error, trace []host.Event) *host.Error {
	for _, e := range slices.Backward(trace) {
		if e.Denied {
			return &host.Error{Code: host.CodeDenied, Message: fmt.Sprintf("%s (the plugin then failed: %s)", abi.Event(e).Denial(), failure.Message)}
		}
	}
	return failure
}
