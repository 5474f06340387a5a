package serve

import (
	"context"
	"net/http"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/access"
)

// setApart keeps a proposer's call of a served tool from being evidence. The live
// version answers, and no candidate hears of it. It is recorded without a version,
// so the watch, the ratings and the ranking, which go by version, never see it.
func (s *Server) setApart(ctx context.Context, c *call, next rest) error {
	if !s.isProposer(c.request) {
		return next.run(ctx)
	}
	if c.entry != nil {
		c.run = s.runLive
	}
	err := next.run(ctx)
	c.version = ""
	return err
}

func (s *Server) runLive(ctx context.Context, c *call) error {
	s.mu.Lock()
	slot := s.slots[c.tool]
	s.mu.Unlock()
	if slot == nil {
		return host.ErrClosed
	}
	live := slot.hold()
	if live == nil {
		return host.ErrClosed
	}
	defer live.calls.Done()
	return slot.runOn(ctx, live, c)
}

// notForProposers guards the metrics, whose time and memory are those of hidden runs too.
func (s *Server) notForProposers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.identityIn(r).Role == access.Proposer {
			http.Error(w, "a proposer may not read this: use a caller's token", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
