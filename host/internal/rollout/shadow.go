package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/store"
)

// Batch is what a server has seen of one candidate since its last batch.
type Batch struct {
	store.Pair
	Traffic  gate.Traffic // its Elapsed is not used
	Examples []store.Example
}

// Record adds batches to the shadow counts, all or none. Those for a candidate
// that has left shadow are dropped, so that its counts stay as they were judged.
func (r Rollout) Record(ctx context.Context, batches ...Batch) error {
	return r.Project.Store.Update(ctx, func(tx *store.Tx) error {
		for _, b := range batches {
			v, err := tx.Version(b.Candidate)
			if err == nil && v.State == gate.Shadow {
				err = tx.AddTraffic(b.Pair, r.now(), b.Traffic, b.Examples)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Advance applies the gate's verdict to every candidate in shadow that has one,
// and returns those that moved. An error about one does not hold up the others.
//
// It is cheap when nothing is due, and safe to call often and from several
// processes. But a candidate whose evidence is stale is judged again when its
// window is met, which takes as long as a proposal: keep it off a polling loop.
//
// It covers the tools named, or else those that the project was opened with.
func (r Rollout) Advance(ctx context.Context, tools ...string) ([]Outcome, error) {
	if tools == nil {
		tools = r.Project.Config.Names()
	}
	var moved []Outcome
	var errs []error
	for _, name := range tools {
		outcomes, err := r.advance(ctx, name)
		moved, errs = append(moved, outcomes...), append(errs, err)
	}
	return moved, errors.Join(errs...)
}

func (r Rollout) advance(ctx context.Context, name string) (moved []Outcome, err error) {
	due, err := r.due(ctx, name)
	for _, v := range due {
		var left bool
		after, failed := r.decide(ctx, v, func(m *mover) error {
			from := m.v.State // another process may have moved it
			err := m.endShadow()
			left = m.v.State != from
			return err
		})
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("%s cannot leave shadow: %w", v.ID, failed))
		} else if left {
			moved = append(moved, outcomeOf(after))
		}
	}
	return moved, err
}

// due finds the candidates in shadow that have a verdict, without writing.
func (r Rollout) due(ctx context.Context, name string) ([]store.Version, error) {
	return store.Get(ctx, r.Project.Store, func(tx *store.Tx) (due []store.Version, err error) {
		shadows, err := tx.InState(name, gate.Shadow)
		if err != nil || len(shadows) == 0 {
			return nil, err
		}
		t, err := r.Project.Current(name)
		if err != nil {
			return nil, err
		}
		live, err := tx.Live(name)
		if err != nil {
			return nil, err
		}
		for _, v := range shadows {
			traffic, err := tx.Traffic(store.Pair{Candidate: v.ID, Live: live.ID}, r.now())
			if err != nil {
				return nil, err
			}
			if shadowVerdict(traffic, t, v).Event != "" {
				due = append(due, v)
			}
		}
		return due, nil
	})
}

// shadowVerdict is the gate's, except that a candidate stops waiting once the
// operator turns shadow off.
func shadowVerdict(traffic gate.Traffic, t *config.Tool, v store.Version) gate.Verdict {
	verdict := gate.JudgeShadow(traffic, windowOf(t), v.Route)
	if verdict.Event == "" && windowOf(t).Off() {
		return gate.Verdict{Event: gate.EventWindowMet}
	}
	return verdict
}

// endShadow moves a candidate on if it is in shadow and has a verdict there.
func (m *mover) endShadow() error {
	if m.v.State != gate.Shadow {
		return nil
	}
	traffic, err := m.tx.Traffic(m.pair(), m.now())
	if err != nil {
		return err
	}
	verdict := shadowVerdict(traffic, m.g.tool, m.v)
	switch {
	case verdict.Event == "":
		return nil
	case verdict.Event == gate.EventTrafficFail:
		m.v.Reasons = nil
	case m.g.stale(m.v, m.live):
		if err := m.refresh(); err != nil {
			return err
		}
		return m.endShadow() // its route may have changed
	}
	return m.move(verdict.Event, verdict.Reasons...)
}
