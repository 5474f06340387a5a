package serve

import (
	"context"
)

type spending struct{}

func (*spending) start(*Server) {}

func (*spending) stop() error { return nil }

func (s *Server) spend(ctx context.Context, _ *call, next rest) error {
	return next.run(s.rollout.Project.Alone(ctx))
}
