package project

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/tool"
)

// Outage is the first request of a run that an upstream left unanswered. Whatever a
// plugin made of that says nothing about the plugin. It is safe for concurrent use.
type Outage struct{ first atomic.Pointer[error] }

type outageKey struct{}

// In returns a context whose calls of upstreams are watched, at any depth. After
// an outage they fail at once, since the run is lost anyway.
func (o *Outage) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, outageKey{}, o)
}

// Err is nil if there has been none.
func (o *Outage) Err() error {
	if o == nil || o.first.Load() == nil {
		return nil
	}
	return *o.first.Load()
}

func (o *Outage) note(err error) {
	if _, answered := errors.AsType[*host.Error](err); o != nil && err != nil && !answered {
		o.first.CompareAndSwap(nil, &err)
	}
}

// remote calls a tool of a server, within the timeout unless that is zero.
func (p *Project) remote(server *config.Upstream, name string, timeout time.Duration) tool.Remote {
	return func(ctx context.Context, args []byte) (*mcp.CallToolResult, error) {
		outage, _ := ctx.Value(outageKey{}).(*Outage)
		if err := outage.Err(); err != nil {
			return nil, err
		}
		if timeout > 0 {
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		result, err := p.Upstreams.Get(server).Call(ctx, name, args)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("%s did not answer in time", UpstreamTool{server.Name, name})
		}
		if !errors.Is(ctx.Err(), context.Canceled) {
			outage.note(err)
		}
		return result, err
	}
}
