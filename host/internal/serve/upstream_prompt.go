package serve

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/upstream"
)

func (u *upstreams) publishPrompt(o *offer, listing mcp.Prompt) error {
	if !offerable(o.name) || o.inner == "" {
		return errOfferName
	}
	listing.Name = o.name
	listing.Arguments = slices.DeleteFunc(slices.Clone(listing.Arguments), func(a *mcp.PromptArgument) bool { return a == nil })
	u.server.mcp.AddPrompt(&listing, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		caller := callerFor(req, req.Params.InputResponses, req.Params.RequestState)
		result, err := o.server.Prompt(onBehalf(ctx, caller, req.Params.GetProgressToken()), o.inner, req.Params.Arguments)
		if err == nil && result.Messages == nil {
			result.Messages = []*mcp.PromptMessage{}
		}
		return relay(caller, result, err)
	})
	return nil
}

// complete asks the upstream that has the prompt or resource.
func (u *upstreams) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	ref := *req.Params.Ref
	var server *upstream.Server
	if o := u.offered(promptKind, ref.Name); o != nil {
		server, ref.Name = o.server, o.inner
	} else if o := u.offered(templateKind, ref.URI); o != nil {
		server = o.server
	} else if ref.URI != "" {
		server, _ = u.ownerOf(ref.URI)
	} else {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown prompt %.200q", ref.Name)}
	}
	caller, result := callerFor(req, nil, ""), &mcp.CompleteResult{}
	var err error
	if server != nil {
		params := mcp.CompleteParams{Ref: &ref, Argument: req.Params.Argument, Context: req.Params.Context}
		result, err = server.Complete(upstream.WithCaller(ctx, caller), params)
	}
	if err == nil && result.Completion.Values == nil {
		result.Completion.Values = []string{}
	}
	return relay(caller, result, err)
}
