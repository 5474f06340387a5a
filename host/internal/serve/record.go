package serve

import (
	"context"
)

type recorder struct{}

func (*recorder) start(*Server) {}

func (*recorder) stop() error { return nil }

func (s *Server) record(ctx context.Context, _ *call, next rest) error { return next.run(ctx) }
