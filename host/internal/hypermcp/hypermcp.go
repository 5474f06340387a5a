// Package hypermcp speaks the two protocols of hyper-mcp's tool plugins: Extism
// plugins that list MCP tools, and answer a call with an MCP result.
package hypermcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// Version is a version of the protocol. Zero is a plugin that speaks neither.
type Version int

// The versions.
const (
	V1 Version = 1
	V2 Version = 2
)

// requestContext is the same in every call, so that none can tell it is evaluated.
const requestContext = `"context":{"id":"1","_meta":{}}`

var protocols = map[Version]struct{ list, listInput, call, callInput string }{
	V1: {"describe", "", "call", `{"params":%s}`},
	V2: {"list_tools", `{` + requestContext + `}`, "call_tool", `{"request":%s,` + requestContext + `}`},
}

// Detect tells the version by a module's exports.
func Detect(exports []string) Version {
	for _, v := range []Version{V1, V2} {
		if slices.Contains(exports, protocols[v].list) && slices.Contains(exports, protocols[v].call) {
			return v
		}
	}
	return 0
}

// Export is the function that calls a tool.
func (v Version) Export() string { return protocols[v].call }

// Call runs the named tool on args, which are valid JSON. What the plugin logs
// through Funcs is in the trace. The output is for ParseResult.
func (v Version) Call(ctx context.Context, plugin *host.Plugin, name string, args []byte, opts *host.CallOptions) (host.Result, error) {
	quoted, _ := json.Marshal(name) // a string always encodes
	request := fmt.Sprintf(`{"name":%s,"arguments":%s}`, quoted, args)
	var said transcript
	result, err := plugin.Call(said.into(ctx), v.Export(), fmt.Appendf(nil, protocols[v].callInput, request), opts)
	said.annotate(result.Trace)
	return result, err
}

// Tool is one of a plugin's tools.
type Tool struct {
	Name string `json:"name"`
	contract.Contract
}

// List asks a plugin for its tools. A list that cannot be used gives a *host.Error.
func (v Version) List(ctx context.Context, plugin *host.Plugin) ([]Tool, error) {
	p := protocols[v]
	result, err := plugin.Call(ctx, p.list, []byte(p.listInput), &host.CallOptions{Offline: true, Seed: 1})
	if err != nil {
		return nil, fmt.Errorf("%s, which runs with no grants: %w", p.list, err)
	}
	tools, err := parseList(result.Output)
	if err != nil {
		return nil, &host.Error{
			Code:    host.CodeInvalidModule,
			Message: fmt.Sprintf("%s did not list tools as hyper-mcp v%d does (%v): to call it as a plain plugin, name an export", p.list, v, err),
		}
	}
	return tools, nil
}

func parseList(output []byte) (tools []Tool, err error) {
	var list struct {
		Tools []struct {
			Name, Description         string
			InputSchema, OutputSchema json.RawMessage
		}
	}
	if err := decode(output, &list); err != nil {
		return nil, err
	}
	for i, t := range list.Tools {
		if t.Name == "" {
			return nil, fmt.Errorf("tool %d has no name", i+1)
		}
		tools = append(tools, Tool{t.Name, contract.Contract{
			Description: t.Description, InputSchema: ofObjects(t.InputSchema), OutputSchema: unlessNull(t.OutputSchema),
		}})
	}
	if len(tools) == 0 {
		return nil, errors.New("it has none")
	}
	return tools, nil
}

// ofObjects adds the type that MCP requires of an input schema, and that
// hyper-mcp lets a plugin leave out.
func ofObjects(input json.RawMessage) json.RawMessage {
	keywords := map[string]json.RawMessage{}
	if unlessNull(input) != nil && json.Unmarshal(input, &keywords) != nil || keywords["type"] != nil {
		return input
	}
	keywords["type"] = json.RawMessage(`"object"`)
	input, _ = json.Marshal(keywords) // it was JSON
	return input
}

// Pick returns the tool called name. With no name, that is the only tool, or the
// one called usual. The error lists the choices.
func Pick(tools []Tool, name, usual string) (Tool, error) {
	var names []string
	for _, t := range tools {
		if t.Name == name || name == "" && (t.Name == usual || len(tools) == 1) {
			return t, nil
		}
		names = append(names, fmt.Sprintf("%.60s", t.Name))
	}
	hint := textfile.Hint(name, names[:min(len(names), maxChoices)])
	if name == "" {
		return Tool{}, fmt.Errorf("the plugin has %d tools %s", len(tools), hint)
	}
	return Tool{}, fmt.Errorf("the plugin has no tool %.60q %s", name, hint)
}

// maxChoices bounds the names in a message.
const maxChoices = 50

func unlessNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}

// decode words a value of the wrong type without Go's names for it.
func decode(data []byte, into any) error {
	if err := jsonx.Check(data); err != nil {
		return err
	}
	err := json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return err
}
