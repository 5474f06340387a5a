package serve

import (
	"context"

	"github.com/airlock/airlock/host/internal/config"
)

// A stage does its part of a call before and after the rest. Its error is for what
// is no answer at all, such as a cancelled call.
type stage func(s *Server, ctx context.Context, c *call, next rest) error

// stages run from first to last, and then the tool.
var stages = []stage{
	(*Server).measure,
	(*Server).whileValid,
	(*Server).record,
	(*Server).setApart,
	(*Server).spend,
	(*Server).confirm,
	(*Server).guard,
	(*Server).supervise,
}

// rest is what is left to do of a call.
type rest struct {
	server *Server
	call   *call
	stages []stage
}

func (r rest) run(ctx context.Context) error {
	if len(r.stages) == 0 {
		return r.call.run(ctx, r.call)
	}
	return r.stages[0](r.server, ctx, r.call, rest{r.server, r.call, r.stages[1:]})
}

// A part is work that goes on beside the calls. Parts start in order, before any tool
// is served, and stop in reverse, after the last call.
type part interface {
	start(s *Server)
	stop() error
}

// A part that is a follower hears of each config that comes into force, the first too.
type follower interface {
	follow(ctx context.Context, cfg *config.Project)
}

func (s *Server) parts() []part {
	return []part{&s.metrics, &s.recorder, &s.spending, &s.guards, &s.upstreams, &s.proposers, &s.improver, &s.watcher, &s.notifier}
}
