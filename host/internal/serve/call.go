package serve

import (
	"context"
	"maps"
	"runtime"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/tool"
)

// A call is one tools/call, or a plugin's call of a tool, on its way through the stages.
type call struct {
	// entry is the tool in airlock.yaml, or nil for one that is only passed on.
	entry *config.Tool
	// upstream is the server of a tool that is passed on, and inner its name there.
	upstream *config.Upstream
	inner    string
	// run makes the call, with the options, and sets the version and outcome.
	run func(context.Context, *call) error
	// outer is the call whose plugin made this one, or nil for a client's.
	outer *call

	request *mcp.CallToolRequest
	tool    string
	caller  string
	args    []byte
	began   time.Time

	id      string
	options host.CallOptions
	version string // empty unless a stored version ran
	outcome tool.Outcome
	flags   []string       // what guards and critics objected to
	meta    map[string]any // for the result's _meta
}

// refused is the status of a call that a stage kept from running.
const refused tool.Status = "refused"

// refuse answers a call that will not be run.
func (c *call) refuse(code host.Code, message string) error {
	c.outcome = tool.Outcome{Status: refused, Error: &host.Error{Code: code, Message: message}}
	return nil
}

// private reports whether the call, or one that it is within, has "record: false".
func (c *call) private() bool {
	return c.entry != nil && c.entry.Private || c.outer != nil && c.outer.private()
}

// note adds to the result's _meta.
func (c *call) note(key string, value any) {
	if c.meta == nil {
		c.meta = map[string]any{}
	}
	c.meta["airlock/"+key] = value
}

// answer takes a call, which says what is to be run, through the stages.
func (s *Server) answer(ctx context.Context, req *mcp.CallToolRequest, c *call) (*mcp.CallToolResult, error) {
	growStack()
	c.request, c.tool, c.caller, c.args, c.began = req, req.Params.Name, s.identityOf(req).Name, req.Params.Arguments, time.Now()
	if len(c.args) == 0 || string(c.args) == "null" {
		c.args = []byte("{}")
	}
	if err := (rest{s, c, stages}).run(withProgress(ctx, req)); err != nil {
		return nil, err
	}
	result := resultOf(c.outcome)
	if result.Meta == nil {
		result.Meta = c.meta
	} else {
		maps.Copy(result.Meta, c.meta)
	}
	return result, nil
}

// growStack gives the goroutine, at once, the 32 KiB of stack that a call takes.
// Each request has a new one, whose stack would otherwise double three times on the
// way down, and be copied frame by frame each time.
//
//go:noinline
func growStack() {
	var room [16 << 10]byte
	runtime.KeepAlive(&room)
}
