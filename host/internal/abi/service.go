package abi

import "context"

// ServiceOp is what a plugin asks of a model or another tool.
type ServiceOp string

// The service operations; see host.ServiceRequest.
const (
	Complete ServiceOp = "complete"
	Embed    ServiceOp = "embed"
	CallTool ServiceOp = "call"
)

// ServiceRequest asks the model or tool of this name, and fills Data.
type ServiceRequest struct {
	Op   ServiceOp
	Name string
	Body []byte
}

func (r *ServiceRequest) kind() string {
	if r.Op == CallTool {
		return KindTool
	}
	return KindModel
}

// airlockFuncs are the capabilities that Extism lacks.
var airlockFuncs = map[string]def{
	"step": {"II", func(e *Env, a []uint64) uint64 {
		e.step(e.take(a[0]), e.take(a[1]))
		return 0
	}},
	"complete":  service(Complete),
	"embed":     service(Embed),
	"call_tool": service(CallTool),
}

func service(op ServiceOp) def {
	return def{"II:I", func(e *Env, a []uint64) uint64 {
		reply := e.do(Request{Service: &ServiceRequest{op, e.key(e.take(a[0])), e.take(a[1])}})
		e.lastErr = reply.Err
		return e.newBlock(reply.Data)
	}}
}

// MaxDepth is how many calls may be open beneath one call.
const MaxDepth = 4

type depthKey struct{}

// Depth is how many calls are waiting for one that is made under ctx. Those
// hold on to what they have, so whatever calls wait for must be kept apart by
// depth, or they could wait for each other.
func Depth(ctx context.Context) int {
	depth, _ := ctx.Value(depthKey{}).(int)
	return depth
}

// Deeper is the context for a service of the call that runs under ctx.
func Deeper(ctx context.Context) context.Context {
	return context.WithValue(ctx, depthKey{}, Depth(ctx)+1)
}
