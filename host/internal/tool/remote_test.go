package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/tool"
)

func saying(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func TestARemoteIsHeldToTheContract(t *testing.T) {
	for name, test := range map[string]struct {
		result *mcp.CallToolResult
		err    error
		status tool.Status
		want   string // the value, or the error's code
	}{
		"structured":    {&mcp.CallToolResult{StructuredContent: json.RawMessage(`{"n":9007199254740993}`)}, nil, tool.OK, `{"n":9007199254740993}`},
		"JSON as text":  {saying(`{"n":1}`), nil, tool.OK, `{"n":1}`},
		"other text":    {saying("one"), nil, tool.InvalidResult, "invalid_result"},
		"its own error": {&mcp.CallToolResult{IsError: true}, nil, tool.Failed, "plugin_error"},
		"a refusal":     {nil, &host.Error{Code: host.CodePluginError}, tool.Failed, "plugin_error"},
		"an outage":     {nil, errors.New("gone"), tool.Failed, "unavailable"},
	} {
		remote, _ := tool.NewRemote(func(context.Context, []byte) (*mcp.CallToolResult, error) { return test.result, test.err },
			contract.Contract{OutputSchema: []byte(`{"type":"object"}`)}, false)
		o, err := remote.Call(t.Context(), nil, nil)
		got := string(o.Value)
		if o.Error != nil {
			got = string(o.Error.Code)
		}
		if err != nil || o.Status != test.status || got != test.want {
			t.Errorf("%s: got %s %s, %v", name, o.Status, got, err)
		}
	}
}

func TestNoDryRunReachesARemoteThatWrites(t *testing.T) {
	remote, _ := tool.NewRemote(func(context.Context, []byte) (*mcp.CallToolResult, error) {
		t.Error("it was sent")
		return saying("done"), nil
	}, contract.Contract{}, false)
	for _, opts := range []host.CallOptions{{DryRun: true}, {Offline: true}, {ReplayOnly: true}, {Replay: []host.Recording{{}}}, {Follow: &host.Tape{}}} {
		if _, err := remote.Call(t.Context(), nil, &opts); !errors.Is(err, tool.ErrNotSent) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestACheckSeesJSONAndCanBlockIt(t *testing.T) {
	plugin, _ := tool.New(load(t, "text"), "invoke", contract.Contract{})
	remote, _ := tool.NewRemote(func(context.Context, []byte) (*mcp.CallToolResult, error) { return saying("text"), nil }, contract.Contract{}, false)
	for _, bound := range []*tool.Tool{plugin, remote} {
		o, err := bound.Call(t.Context(), nil, &host.CallOptions{Check: func(value []byte) error { return &host.Error{Message: string(value)} }})
		if err != nil || o.Status != tool.Blocked || o.Error.Message != `"text"` || o.Value != nil || o.Content != nil {
			t.Errorf("got %+v, %v", o, err)
		}
		broken := errors.New("broken")
		if _, err := bound.Call(t.Context(), nil, &host.CallOptions{Check: func([]byte) error { return broken }}); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	}
}
