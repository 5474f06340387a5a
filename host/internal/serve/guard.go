package serve

import (
	"context"
)

type guards struct{}

func (*guards) start(*Server) {}

func (*guards) stop() error { return nil }

func (s *Server) guard(ctx context.Context, _ *call, next rest) error { return next.run(ctx) }
