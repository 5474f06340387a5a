package serve

import (
	"context"
)

func (s *Server) confirm(ctx context.Context, _ *call, next rest) error { return next.run(ctx) }
