package serve

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// call answers tools/call with the version that is serving when it begins.
func (s *slot) call(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	v := s.hold()
	if v == nil {
		return nil, host.ErrClosed
	}
	defer v.calls.Done()

	args := req.Params.Arguments
	if len(args) == 0 || string(args) == "null" {
		args = []byte("{}")
	}
	outcome, err := v.tool.Call(ctx, args, nil)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		s.log.Warn("call stopped", "version", v.id, "error", err)
		return nil, err
	}
	s.report(v, outcome)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, queue := range s.shadows {
		queue.Offer(args, v.id, outcome)
	}
	return resultOf(outcome), nil
}

// rehearse is a shadow.Rehearse.
func (s *slot) rehearse(ctx context.Context, live string, args []byte) (tool.Outcome, error) {
	v := s.hold()
	if v == nil {
		return tool.Outcome{}, host.ErrClosed
	}
	defer v.calls.Done()
	if v.id != live {
		return tool.Outcome{}, fmt.Errorf("%s, which answered it, is no longer live", live)
	}
	return v.tool.Call(ctx, args, &host.CallOptions{DryRun: true})
}

// report logs what an operator would want to know of a call: never its
// arguments or result.
func (s *slot) report(v *version, o tool.Outcome) {
	for _, e := range o.Trace {
		switch {
		case e.Denied:
			s.log.Warn("denied", "version", v.id, "kind", e.Kind, "target", store.Excerpt(e.Target), "detail", store.Excerpt(e.Detail))
		case e.Kind == "log":
			s.log.Info("plugin log", "version", v.id, "as", e.Op, "text", store.Excerpt(e.Detail))
		}
	}
	if o.Status == tool.Failed || o.Status == tool.InvalidResult {
		s.log.Warn("call failed", "version", v.id, "error", store.Excerpt(explain(o.Error)))
	}
}

// resultOf keeps the content of a plugin that made its own.
func resultOf(o tool.Outcome) *mcp.CallToolResult {
	result := plainResult(o)
	if len(o.Content) > 0 {
		result.Content = o.Content
	}
	return result
}

// plainResult never decodes an object, which would round its numbers and sort its keys.
func plainResult(o tool.Outcome) *mcp.CallToolResult {
	if o.Error != nil {
		return &mcp.CallToolResult{IsError: true, Content: text(explain(o.Error))}
	}
	value := bytes.TrimSpace(o.Value)
	var plain string
	switch {
	case value[0] == '{':
		return &mcp.CallToolResult{Content: text(string(value)), StructuredContent: json.RawMessage(value)}
	case value[0] == '"' && json.Unmarshal(value, &plain) == nil:
		return &mcp.CallToolResult{Content: text(plain)}
	}
	return &mcp.CallToolResult{Content: text(string(value))}
}

func text(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }

// explain puts the code before the message, in place of the same in words.
func explain(e *host.Error) string {
	code := string(e.Code) + ": "
	return code + strings.TrimPrefix(e.Message, strings.ReplaceAll(code, "_", " "))
}
