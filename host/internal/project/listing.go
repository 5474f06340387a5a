package project

import (
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// listing is a tool's entry in tools/list. It has the output schema only if that
// is of type object: clients refuse a whole list over any other, or expect
// structured content. The result is held to the schema either way.
func listing(name string, c contract.Contract) (t *mcp.Tool, err error) {
	t = &mcp.Tool{Name: name, Description: c.Description, InputSchema: c.InputSchema}
	var keywords map[string]json.RawMessage
	if json.Unmarshal(c.OutputSchema, &keywords) == nil && jsonx.Equal(keywords["type"], []byte(`"object"`)) {
		t.OutputSchema = c.OutputSchema
	}
	// The SDK has rules of its own for schemas, and tells them only by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			t, err = nil, &host.Error{Code: host.CodeInvalidModule, Message: fmt.Sprintf("MCP cannot list its contract: %v", cause)}
		}
	}()
	mcp.NewServer(&mcp.Implementation{}, nil).AddTool(t, nil)
	return t, nil
}
