package host

import (
	"context"
	"errors"
	"maps"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/capability"
)

// Service answers a plugin's requests for one model or tool. It runs in this
// process, on a body that the plugin chose, and for several calls at once. Its
// context ends at the call's deadline.
//
// An *Error goes to the plugin to handle, except that CodeBudget ends the call.
// Any other error is not the plugin's fault: it ends the call, and Call returns it.
//
// A Service may call a plugin of the same Host, if it passes on the context and
// the Options that it was given. Such calls nest at most MaxDepth deep.
type Service func(ctx context.Context, r ServiceRequest) (ServiceReply, error)

// MaxDepth is how many calls may be open beneath one call: 4. One more fails
// with CodeBudget.
const MaxDepth = abi.MaxDepth

// ServiceRequest is what a plugin asks of a model or tool.
type ServiceRequest struct {
	// Op says what the Body is, and what that of the reply must be:
	//
	//	complete  {system, messages: [{role, content}], max_tokens, temperature, schema}  {text}
	//	embed     {texts: [string]}                                                       {vectors: [[number]]}
	//	call      the tool's arguments                                                    its result
	Op string
	// Body is valid JSON, of at most MaxInput bytes. Nothing else is checked.
	Body []byte
	// Options are those of the call that asks, without its Check, Record and
	// Follow. If that is a dry run, DryRun is set, and a tool must leave no mark either.
	Options CallOptions
}

// ServiceReply is a Service's answer.
type ServiceReply struct {
	Body []byte // JSON, within Limits.Response
	// Tokens and Cost are what the answer took. They count even beside an error.
	Tokens int64
	Cost   float64
}

// granted copies a grant. A nil Service grants nothing.
func granted(services map[string]Service) map[string]Service {
	services = maps.Clone(services)
	maps.DeleteFunc(services, func(_ string, s Service) bool { return s == nil })
	return services
}

// asker passes on the requests of a call that has these options.
func (p *Plugin) asker(opts CallOptions) func(context.Context, abi.ServiceRequest) capability.Answer {
	opts.DryRun = opts.dryRun()
	opts.Check, opts.Record, opts.Follow = nil, false, nil
	return func(ctx context.Context, r abi.ServiceRequest) capability.Answer {
		services := p.models
		if r.Op == abi.CallTool {
			services = p.tools
		}
		reply, err := services[r.Name](ctx, ServiceRequest{Op: string(r.Op), Body: r.Body, Options: opts})
		if failure, ok := errors.AsType[*Error](err); ok {
			err = &abi.Failure{Code: string(failure.Code), Message: err.Error()}
		}
		return capability.Answer{Body: reply.Body, Tokens: reply.Tokens, Cost: reply.Cost, Err: err}
	}
}
