package serve

import (
	"cmp"
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

func (s *slot) call(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return s.server.answer(ctx, req, &call{entry: s.tool.Load(), run: s.run})
}

// run has the version that is serving answer a call.
func (s *slot) run(ctx context.Context, c *call) (err error) {
	v := s.hold()
	if v == nil {
		return host.ErrClosed
	}
	defer v.calls.Done()
	c.version = v.id
	c.outcome, err = v.tool.Call(ctx, c.args, &c.options)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		s.log.Warn("call stopped", "version", v.id, "error", err)
		return err
	}
	s.report(v, c.outcome)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, queue := range s.shadows {
		queue.Offer(c.args, v.id, c.outcome)
	}
	return nil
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
