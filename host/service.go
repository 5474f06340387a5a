package host

import "context"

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

// MaxDepth is how many tool calls may be open beneath one call.
const MaxDepth = 4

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
	// Options are those of the call that asks, without its Check. If that is a dry
	// run, DryRun is set, and a tool must leave no mark either.
	Options CallOptions
}

// ServiceReply is a Service's answer.
type ServiceReply struct {
	Body []byte // JSON, within Limits.Response
	// Tokens and Cost are what the answer took. They count even beside an error.
	Tokens int64
	Cost   float64
}

// Recording is the answer to one HTTP or tool request, for CallOptions.Replay.
// A request that several match takes them in turn, and then the last again.
type Recording struct {
	// Method and URL are those of an HTTP request. Empty means GET. The case of the
	// host, a default port, and the order of the query's keys do not matter.
	Method, URL string
	// Tool names a tool instead.
	Tool string
	// Request is the body or the arguments to match, as a value if both are JSON.
	// Nil matches any, but a Recording that names them comes first.
	Request []byte

	// Status and Headers are those of an HTTP response. Zero means 200. A redirect
	// is followed, so its target needs a Recording too.
	Status  int
	Headers map[string]string
	// Body is the response's body, or the tool's result.
	Body []byte
	// Error, if set, makes the request fail with this message.
	Error string
}
