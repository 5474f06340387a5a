package serve

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/upstream"
)

// withProgress lets an upstream that works on a call reach its client, with progress,
// log messages and questions.
func withProgress(ctx context.Context, req *mcp.CallToolRequest) context.Context {
	return onBehalf(ctx, &upstream.Caller{Session: req.Session, Capabilities: req.ClientCapabilities}, req.Params.GetProgressToken())
}

func onBehalf(ctx context.Context, caller *upstream.Caller, progressToken any) context.Context {
	if progressToken == nil {
		return upstream.WithCaller(ctx, caller)
	}
	return upstream.WithProgress(upstream.WithCaller(ctx, caller), func(p *mcp.ProgressNotificationParams) {
		p.ProgressToken = progressToken
		_ = caller.Session.NotifyProgress(ctx, p) // the client may have gone
	})
}

// callerFor is for a request that can be answered with an upstream's questions.
func callerFor[P mcp.Params](req *mcp.ServerRequest[P], answers mcp.InputResponseMap, state string) *upstream.Caller {
	caller := &upstream.Caller{Session: req.Session, Capabilities: req.ClientCapabilities}
	if req.ProtocolVersion() >= firstStateless {
		caller.Round = &upstream.Round{Answers: answers, State: state}
	}
	return caller
}

// relay gives a client what came of its request: the result, the upstream's questions,
// or an error with the upstream's code.
func relay[R any](caller *upstream.Caller, result *R, err error) (*R, error) {
	if r := caller.Round; r != nil && r.Refusal != nil {
		return nil, r.Refusal
	} else if r != nil && r.Questions != nil && err != nil {
		result = new(R)
		err = json.Unmarshal(r.Questions, result)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, refusal
	} else if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return result, nil
}
