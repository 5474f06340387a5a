package rollout

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/store"
)

// AddTry stores a try with its source and contract, and fills in those, its ID, its
// author and its time.
func (r Rollout) AddTry(ctx context.Context, t *store.Try, w Rewrite) (err error) {
	s, act := r.Project.Store, r.act("")
	t.Author, t.Created = act.Actor, act.Time.UTC()
	if t.Source, err = s.Put(w.Files.Marshal()); err == nil && w.Contract != nil {
		t.Contract, err = s.Put(w.Contract)
	}
	if err != nil {
		return err
	}
	return s.Update(ctx, func(tx *store.Tx) error { return tx.AddTry(t) })
}

// TrySource returns a try's files. It has none if they broke the rules for a source.
func (r Rollout) TrySource(t store.Try) (source.Files, error) {
	data, err := r.Project.Store.Blob(t.Source)
	if err != nil {
		return nil, fmt.Errorf("the source of %s: %w", t.ID, err)
	}
	return source.Unmarshal(data)
}
