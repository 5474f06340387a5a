package serve

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/shadow"
	"github.com/airlock/airlock/host/internal/store"
)

// A slot serves one tool. It follows the store on a goroutine of its own, and each
// of its versions loads on another, so that nothing slow holds up a swap.
type slot struct {
	server  *Server
	tool    atomic.Pointer[config.Tool] // as airlock.yaml has it
	log     *slog.Logger
	changed bell  // the store has changed, or a load has ended
	started latch // its live version has loaded, or failed to

	// Only follow uses these.
	runsAs   *config.Tool        // what versions were loaded with
	versions map[string]*version // loaded or loading
	replaced *version            // what served before the last swap

	// Only follow writes these.
	mu      sync.RWMutex
	serving *version
	shadows map[string]*shadow.Queue
}

func newSlot(s *Server, t *config.Tool) *slot {
	slot := &slot{
		server: s, runsAs: t, log: s.log.With("tool", t.Name),
		changed: newBell(), started: newLatch(), versions: map[string]*version{},
	}
	slot.tool.Store(t)
	return slot
}

func (s *slot) follow(ctx context.Context) {
	for {
		persist(ctx, s.changed, s.log, "cannot find the live version", func() error {
			lineup, err := s.server.rollout.Lineup(ctx, s.tool.Load())
			if err != nil {
				s.started.open()
				return err
			}
			s.arrange(lineup)
			return nil
		})
		select {
		case <-s.changed:
		case <-ctx.Done():
			return
		}
	}
}

// arrange goes as far towards a lineup as it can without waiting for a load.
func (s *slot) arrange(l rollout.Lineup) {
	if t := s.tool.Load(); !t.RunsAs(s.runsAs) {
		s.startOver(t)
	}
	live := s.want(l.Live)
	tried := live.tried.isOpen()
	if live != s.serving && live.loaded.isOpen() {
		s.swap(live)
	}
	s.mirrorTo(l.Shadows)
	if live == s.serving && live.tool.Provisional {
		s.settle(l.Live)
	}
	if tried {
		s.started.open()
		for _, v := range l.Standby { // not sooner, or they would compete for the CPU
			s.want(v)
		}
	}
	s.prune(slices.Concat(l.Shadows, l.Standby, []store.Version{l.Live}))
}

// startOver has every version loaded again, under new grants or limits. The one
// that is serving does so until it is replaced.
func (s *slot) startOver(t *config.Tool) {
	s.log.Info("reloading under the new " + config.FileName)
	s.mirrorTo(nil)
	s.runsAs, s.replaced = t, nil
	s.prune(nil)
	if clear(s.versions); s.serving != nil {
		s.versions[outdated] = s.serving
	}
}

// outdated stands in for the ID of a version that must not be used again.
const outdated = ""

// want returns a version, and starts to load it if it is new.
func (s *slot) want(stored store.Version) *version {
	v := s.versions[stored.ID]
	if v == nil {
		// Whoever promoted it has just run it in a worker, so for one it is already
		// compiled. Only at the start is there no hurry.
		v = s.startVersion(stored, stored.State != gate.Live || s.serving != nil)
		s.versions[stored.ID] = v
	}
	if v.state != stored.State {
		v.state = stored.State
		v.hurry.ring() // whoever moved it may have repaired it
	}
	return v
}

// swap sends new calls to v, and tells the clients.
func (s *slot) swap(v *version) {
	s.mu.Lock()
	s.replaced, s.serving = s.serving, v
	s.mu.Unlock()
	s.server.mcp.AddTool(v.tool.Listing, s.call)
	s.log.Info("serving", "version", v.id)
}

// settle moves the version that is serving out of its worker, once it has been
// compiled here too. Clients notice nothing.
func (s *slot) settle(live store.Version) {
	v := s.serving
	if v.settled == nil {
		v.settled = s.startVersion(live, false)
	}
	if v.settled.loaded.isOpen() {
		s.mu.Lock()
		s.serving, s.versions[v.id] = v.settled, v.settled
		s.mu.Unlock()
		v.release()
		s.log.Info("left its worker", "version", v.id)
	}
}

// mirrorTo keeps a queue open for each of these candidates, and for no other.
func (s *slot) mirrorTo(candidates []store.Version) {
	before, after := s.shadows, map[string]*shadow.Queue{}
	for _, c := range candidates {
		if after[c.ID] = before[c.ID]; after[c.ID] == nil {
			after[c.ID] = s.server.mirror.Open(c.ID, s.want(c).await, s.rehearse)
			s.log.Info("shadowing", "version", c.ID)
		}
	}
	s.mu.Lock()
	s.shadows = after
	s.mu.Unlock()
	for id, queue := range before {
		if after[id] == nil {
			queue.Close()
		}
	}
}

// prune releases every version but these, the one serving and the one it replaced.
func (s *slot) prune(keep []store.Version) {
	maps.DeleteFunc(s.versions, func(id string, v *version) bool {
		if v == s.serving || v == s.replaced && id != outdated || slices.ContainsFunc(keep, func(k store.Version) bool { return k.ID == id }) {
			return false
		}
		if v.release(); v.settled != nil {
			v.settled.release()
		}
		return true
	})
}

// hold returns the version that is serving, or nil once the slot is closed. It
// stays loaded until the caller calls its calls.Done.
func (s *slot) hold() *version {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.serving != nil {
		s.serving.calls.Add(1)
	}
	return s.serving
}

// close releases every version. It must come after follow has returned.
func (s *slot) close() {
	s.mu.Lock()
	s.serving, s.replaced = nil, nil
	s.mu.Unlock()
	s.prune(nil)
}
