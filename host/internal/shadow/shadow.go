// Package shadow repeats served calls on the candidates in shadow, counts how
// they and any canary fare against the live version, and lets the gate act on the counts.
//
// Nothing here can hold up a served call: when a candidate falls behind, calls
// are dropped.
package shadow

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/airlock/airlock/host/internal/rollout"
)

const (
	flushEvery = 200 * time.Millisecond
	// warnEvery spaces out warnings, and attempts at what has just failed.
	warnEvery = 5 * time.Second
	// drainTime is how long Close lets candidates work off their queues.
	drainTime = 2 * time.Second
)

// Mirror runs the queues of one server. It is safe for concurrent use.
type Mirror struct {
	rollout rollout.Rollout
	log     *slog.Logger
	tally   tally
	stop    context.CancelFunc
	loops   sync.WaitGroup

	mu     sync.Mutex
	queues map[*Queue]bool
	tools  []string
}

// Start begins to save counts, and to move on candidates that have a verdict,
// until Close.
func Start(r rollout.Rollout, log *slog.Logger) *Mirror {
	ctx, stop := context.WithCancel(context.Background())
	m := &Mirror{rollout: r, log: log, stop: stop, queues: map[*Queue]bool{}}
	// Advancing can take as long as a proposal, and counts must not wait for it.
	flushed := make(chan struct{}, 1)
	m.loops.Go(func() { m.keepFlushing(ctx, flushed) })
	m.loops.Go(func() { m.keepAdvancing(ctx, flushed) })
	m.loops.Go(func() {
		for sleep(ctx, warnEvery) {
			m.warnOfDrops(m.openQueues())
		}
	})
	return m
}

// Cover names the tools whose candidates are moved on, in place of those that the
// project was opened with.
func (m *Mirror) Cover(tools []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tools = tools
}

func (m *Mirror) covered() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tools
}

// Close gives the candidates a moment to finish, closes every queue, and saves
// the counts.
func (m *Mirror) Close() error {
	m.stop()
	queues := m.openQueues()
	for _, q := range queues {
		q.seal()
	}
	patience, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	for _, q := range queues {
		select {
		case <-q.done:
		case <-patience.Done():
		}
		q.Close()
	}
	m.loops.Wait()
	m.warnOfDrops(queues)
	return m.tally.flush(m.rollout)
}

func (m *Mirror) keepFlushing(ctx context.Context, flushed chan<- struct{}) {
	defer close(flushed)
	for sleep(ctx, flushEvery) {
		if err := m.tally.flush(m.rollout); err != nil {
			m.log.Error("cannot save shadow counts", "error", err)
			sleep(ctx, warnEvery)
			continue
		}
		select {
		case flushed <- struct{}{}: // even of nothing: time alone can end a window
		default:
		}
	}
}

func (m *Mirror) keepAdvancing(ctx context.Context, flushed <-chan struct{}) {
	for range flushed {
		moved, err := m.rollout.Advance(ctx, m.covered()...)
		for _, o := range moved {
			var reasons []string
			for _, reason := range o.Reasons {
				reasons = append(reasons, reason.Message)
			}
			m.log.Info("window ended", "tool", o.Tool, "version", o.ID, "state", o.State, "reasons", strings.Join(reasons, "; "))
		}
		if err != nil && ctx.Err() == nil {
			m.log.Error("cannot judge shadow traffic", "error", err)
			sleep(ctx, warnEvery)
		}
	}
}

func (m *Mirror) openQueues() []*Queue {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.queues))
}

func (m *Mirror) warnOfDrops(queues []*Queue) {
	for _, q := range queues {
		if n := q.dropped.Swap(0); n > 0 {
			m.log.Warn("calls were not mirrored, because the candidate fell behind", "version", q.candidate.ID, "dropped", n)
		}
	}
}

// sleep reports whether all of d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
