package serve

import (
	"context"
	"fmt"
	"net/http"
)

// routes is all that is served over HTTP, until serving ends.
func (s *Server) routes(serving context.Context, mcp http.Handler, exposed bool) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(Path, s.authenticated(mcp, exposed))
	mux.Handle("POST /feedback", s.authenticated(http.HandlerFunc(s.postFeedback), exposed))
	mux.Handle("GET /metrics", s.authenticated(s.notForProposers(s.metrics.handler()), exposed))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if why := s.unready(serving, r); why != "" {
			http.Error(w, why, http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "MCP is served at "+Path, http.StatusNotFound)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		allowed := s.config.Load().Server.HTTP
		if err := checkOrigin(r, allowed, exposed); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
		} else if !shareWithOrigin(w, r, allowed) {
			mux.ServeHTTP(w, r)
		}
	})
}

// unready names no tool, since it answers without a token.
func (s *Server) unready(serving context.Context, r *http.Request) (why string) {
	if serving.Err() != nil {
		return "shutting down"
	}
	if _, err := s.rollout.Project.Store.Revision(r.Context()); err != nil {
		return "the store cannot be read"
	}
	for _, slot := range s.allSlots() {
		v := slot.hold()
		if v == nil {
			return "a tool has not loaded"
		}
		v.calls.Done()
	}
	return ""
}
