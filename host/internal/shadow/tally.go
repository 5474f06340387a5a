package shadow

import (
	"context"
	"sync"

	"github.com/airlock/airlock/host/internal/compare"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// tally holds the counts that are not yet in the store.
type tally struct {
	mu    sync.Mutex
	pairs map[store.Pair]*counts
	saved map[string]bool // the candidates whose counts were, since takeSaved

	unsaved []rollout.Batch // what a failed flush left; only flush uses it
}

type counts struct {
	shadow compare.Tally
	canary gate.Rates
}

// of needs the lock.
func (t *tally) of(pair store.Pair) *counts {
	if t.pairs == nil {
		t.pairs = map[store.Pair]*counts{}
	}
	if t.pairs[pair] == nil {
		t.pairs[pair] = new(counts)
	}
	return t.pairs[pair]
}

func (t *tally) add(pair store.Pair, more compare.Tally) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.of(pair).shadow.Add(more)
}

// flush saves the counts. If it fails, the next flush saves them. It cannot be
// cancelled, since it would then not know whether they were saved.
func (t *tally) flush(r rollout.Rollout) error {
	if err := t.save(r); err != nil {
		return err
	}
	t.mu.Lock()
	for pair, c := range t.pairs {
		t.unsaved = append(t.unsaved, rollout.Batch{
			Pair: pair, Traffic: c.shadow.Traffic, Fields: c.shadow.Fields, Examples: c.shadow.Examples, Rates: c.canary,
		})
	}
	clear(t.pairs)
	t.mu.Unlock()
	return t.save(r)
}

func (t *tally) save(r rollout.Rollout) error {
	if len(t.unsaved) == 0 {
		return nil
	}
	if err := r.Record(context.Background(), t.unsaved...); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.saved == nil {
		t.saved = map[string]bool{}
	}
	for _, batch := range t.unsaved {
		t.saved[batch.Candidate] = true
	}
	t.unsaved = nil
	return nil
}

func (t *tally) takeSaved() map[string]bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	saved := t.saved
	t.saved = nil
	return saved
}
