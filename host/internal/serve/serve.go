// Package serve offers a project's live tools over MCP, and follows the store, so
// that a promotion or rollback by any process takes effect while clients call.
package serve

import (
	"context"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/shadow"
)

const (
	pollEvery = 100 * time.Millisecond
	// startTime bounds the wait for tools at the start. Clients give up on a
	// server after about a minute.
	startTime = 45 * time.Second
	// spareTime is what a shutdown allows beyond the longest timeout in
	// airlock.yaml. It covers the default timeout, and sending the answer.
	spareTime = 15 * time.Second
)

// Server serves one project, with the tools that airlock.yaml had when the
// project was opened.
type Server struct {
	rollout rollout.Rollout
	log     *slog.Logger
	mcp     *mcp.Server
	mirror  *shadow.Mirror
	slots   []*slot

	stop      context.CancelFunc
	followers sync.WaitGroup
	versions  sync.WaitGroup // one for each that is not yet freed
}

// Start loads the project's tools, and follows the store until Close. It returns
// when each tool has loaded or failed to, or ctx ends; a tool that fails or is
// very slow is announced to clients once it loads.
//
// The release is the version that clients are told. Plugins' text reaches log
// only as attribute values, which slog's own handlers escape.
func Start(ctx context.Context, r rollout.Rollout, release string, log *slog.Logger) *Server {
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{rollout: r, log: log, mcp: newMCP(release), mirror: shadow.Start(r, log), stop: stop}
	for _, name := range r.Project.Config.Names() {
		slot := newSlot(s, r.Project.Config.Tools[name])
		s.slots = append(s.slots, slot)
		s.followers.Go(func() { slot.follow(following) })
	}
	s.followers.Go(func() { s.poll(following) })

	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for _, slot := range s.slots {
		select {
		case <-slot.started.done():
		case <-ctx.Done():
		}
	}
	return s
}

func newMCP(release string) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "airlock", Version: release}, &mcp.ServerOptions{
		// Declared outright, since there may be no tool to infer it from yet.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
}

// Close saves the shadow counts and frees the tools. Call it after Stdio or HTTP
// has returned. The project stays open.
func (s *Server) Close() error {
	s.stop()
	s.followers.Wait()
	err := s.mirror.Close()
	for _, slot := range s.slots {
		slot.close()
	}
	s.versions.Wait()
	return err
}

// poll wakes every slot when any process has changed the store or airlock.yaml.
func (s *Server) poll(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	var seen int64
	var file os.FileInfo
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		file = s.reconfigure(file)
		persist(ctx, nil, s.log, "cannot read the store", func() error {
			revision, err := s.rollout.Project.Store.Revision(ctx)
			if err == nil && revision != seen {
				seen = revision
				for _, slot := range s.slots {
					slot.changed.ring()
				}
			}
			return err
		})
	}
}

// reconfigure gives the slots their tools anew, unless airlock.yaml is as it was
// last seen. It returns how it is now.
func (s *Server) reconfigure(last os.FileInfo) os.FileInfo {
	started := s.rollout.Project.Config
	file, err := os.Stat(started.File)
	if err != nil || last != nil && file.ModTime().Equal(last.ModTime()) && file.Size() == last.Size() {
		return last
	}
	cfg, err := config.Load(started.Dir)
	if err != nil {
		s.log.Error("keeping the old "+config.FileName, "error", err)
		return file
	}
	if !slices.Equal(cfg.Names(), started.Names()) || !reflect.DeepEqual(cfg.Sandbox, started.Sandbox) {
		s.log.Warn("restart the server to add or remove a tool, or to change sandbox")
	}
	for _, slot := range s.slots {
		if t, ok := cfg.Tools[slot.tool.Load().Name]; ok {
			slot.tool.Store(t)
			slot.changed.ring()
		}
	}
	return file
}

// grace is how long a shutdown waits for the calls in flight.
func (s *Server) grace() time.Duration {
	var longest time.Duration
	for _, slot := range s.slots {
		longest = max(longest, slot.tool.Load().Limits.Timeout)
	}
	return longest + spareTime
}
