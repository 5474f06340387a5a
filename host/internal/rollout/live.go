package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
)

// live returns a tool's live version. On first use it makes one, which is also
// the baseline, from the source and contract in airlock.yaml.
func (r Rollout) live(ctx context.Context, t *config.Tool) (store.Version, error) {
	v, err := r.storedLive(ctx, t.Name)
	if errors.Is(err, store.ErrNotFound) {
		return r.adopt(ctx, t, store.OriginOperator)
	}
	return v, err
}

func (r Rollout) storedLive(ctx context.Context, tool string) (store.Version, error) {
	return store.Get(ctx, r.Project.Store, func(tx *store.Tx) (store.Version, error) { return tx.Live(tool) })
}

func (r Rollout) adopt(ctx context.Context, t *config.Tool, origin string) (store.Version, error) {
	d, err := r.ownDraft(t)
	if err != nil {
		return store.Version{}, fmt.Errorf("the source of %s: %w", t.Name, err)
	}
	d.trust = project.Trust{Origin: origin}
	if err := r.check(ctx, t, d); err != nil {
		return store.Version{}, examined(fmt.Sprintf("%s cannot be the first version of %s", t.Source, t.Name), err)
	}
	v, err := r.put(t, d)
	if err != nil {
		return v, err
	}
	if v.State, err = gate.Next(v.State, gate.EventAdopt, gate.Facts{Built: true}); err != nil {
		return v, err
	}
	v.Baseline = true
	err = r.Project.Store.Update(ctx, func(tx *store.Tx) error {
		if first, err := tx.Live(t.Name); !errors.Is(err, store.ErrNotFound) {
			v = first // another process got there first
			return err
		}
		return tx.Add(&v, r.act(string(gate.EventAdopt), gate.Reason{Message: "first use of the source in " + config.FileName}))
	})
	return v, err
}
