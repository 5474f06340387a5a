package serve

import (
	"context"
)

type meters struct{}

func (*meters) start(*Server) {}

func (*meters) stop() error { return nil }

func (s *Server) measure(ctx context.Context, _ *call, next rest) error { return next.run(ctx) }
