package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// everyLevel is asked of a server, since each client has a level of its own.
const everyLevel = "debug"

// Caller is the client on whose behalf a request is made. It gets the log messages and
// the questions that the request gives rise to.
type Caller struct {
	Session      *mcp.ServerSession
	Capabilities func() *mcp.ClientCapabilities
	// Round is set for a client that takes questions only as a result.
	Round *Round
}

// Round is one request of a client that answers questions by making it again.
type Round struct {
	// Answers and State are what the client made of the last round.
	Answers mcp.InputResponseMap
	State   string
	// Questions is set when the request fails only for want of answers. It is a
	// whole result.
	Questions json.RawMessage
	// Refusal is set when the server objects to the client's part in the exchange.
	Refusal *jsonrpc.Error
}

// refused notes a refusal, if it is about the round.
func (r *Round) refused(refusal *jsonrpc.Error) {
	if r != nil && (r.Answers != nil || r.State != "" || refusal.Code == mcp.CodeMissingRequiredClientCapabilities) {
		r.Refusal = refusal
	}
}

type (
	callerKey   struct{}
	progressKey struct{}
)

// WithCaller makes the requests under ctx the caller's.
func WithCaller(ctx context.Context, c *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// WithProgress has report hear of the progress of the requests under ctx, in order
// and before they return. Reports are dropped if it falls far behind.
func WithProgress(ctx context.Context, report func(*mcp.ProgressNotificationParams)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func callerOf(ctx context.Context) *Caller {
	c, _ := ctx.Value(callerKey{}).(*Caller)
	return c
}

// round returns nil unless questions go back to the caller as a result.
func (c *Caller) round() *Round {
	if c == nil {
		return nil
	}
	return c.Round
}

// answers has no roots in it: see newClient.
func (c *Caller) answers() (mcp.InputResponseMap, string) {
	r := c.round()
	if r == nil {
		return nil, ""
	}
	answers := maps.Clone(r.Answers)
	for id, answer := range answers {
		if _, ok := answer.(*mcp.ListRootsResult); ok {
			answers[id] = &mcp.ListRootsResult{Roots: []*mcp.Root{}}
		}
	}
	return answers, r.State
}

// abilities returns those of the caller's capabilities that Airlock passes on.
func (c *Caller) abilities() map[string]any {
	abilities := map[string]any{}
	if c == nil {
		return abilities
	}
	has := cmp.Or(c.Capabilities(), &mcp.ClientCapabilities{})
	if has.Sampling != nil {
		abilities["sampling"] = has.Sampling
	}
	if has.Elicitation != nil {
		abilities["elicitation"] = has.Elicitation
	}
	return abilities
}

func (l *link) sample(ctx context.Context, req *mcp.CreateMessageWithToolsRequest) (*mcp.CreateMessageWithToolsResult, error) {
	return ask(ctx, l, "sampling", req.Params, (*mcp.ServerSession).CreateMessageWithTools)
}

func (l *link) elicit(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return ask(ctx, l, "elicitation", l.signed(*req.Params), (*mcp.ServerSession).Elicit)
}

// mendChoices drops the needless type from a list of titled choices in a form, for
// which the SDK would refuse the whole question.
func mendChoices(next mcp.MethodHandler) mcp.MethodHandler {
	member := func(object any, key string) map[string]any {
		members, _ := object.(map[string]any)
		value, _ := members[key].(map[string]any)
		return value
	}
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if question, ok := req.GetParams().(*mcp.ElicitParams); ok && question != nil {
			for _, field := range member(question.RequestedSchema, "properties") {
				if items := member(field, "items"); items["anyOf"] != nil && items["enum"] == nil {
					delete(items, "type")
				}
			}
		}
		return next(ctx, method, req)
	}
}

// signed lets a person tell a server's question from one of Airlock's own.
func (l *link) signed(question mcp.ElicitParams) *mcp.ElicitParams {
	question.Message = "[" + l.server.name + "] " + question.Message
	return &question
}

// questionsIn returns a result that has only the questions of raw, or nil if they
// cannot be read.
func (l *link) questionsIn(raw []byte) json.RawMessage {
	var result mcp.CallToolResult // those of prompts and resources have the same form
	if json.Unmarshal(raw, &result) != nil {
		return nil
	}
	for id, question := range result.InputRequests {
		if q, ok := question.(*mcp.ElicitParams); ok {
			result.InputRequests[id] = l.signed(*q)
		}
	}
	result.Meta, result.Content, result.StructuredContent = nil, nil, nil
	questions, _ := json.Marshal(&result)
	return questions
}

// ask puts a server's question to the client whose request it belongs to.
func ask[P, R any](ctx context.Context, l *link, ability string, params P, send func(*mcp.ServerSession, context.Context, P) (*R, error)) (*R, error) {
	f := flightOf(ctx)
	if f == nil {
		f, _ = l.flights.owner()
	}
	switch {
	case f == nil || f.caller == nil:
		return nil, errors.New("no one client is waiting for this server, so Airlock cannot tell whom to ask")
	case f.caller.abilities()[ability] == nil:
		return nil, errors.New("the client does not support " + ability)
	case f.caller.Round != nil:
		return nil, errors.New("the client's protocol version allows no " + ability + " in the middle of a request")
	}
	// The request's context is what leads to the client's stream.
	asking, cancel := context.WithCancel(f.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return send(f.caller.Session, asking, params)
}
