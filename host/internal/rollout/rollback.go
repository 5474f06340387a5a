package rollout

import (
	"cmp"
	"context"
	"fmt"

	"github.com/airlock/airlock/host/internal/gate"
)

// Rollback makes a retired version live again: the one with the ID to or, if that
// is empty, the one that the live version replaced. Repeated rollbacks walk back
// through history. It refuses a version that cannot be read or loaded, and works
// when the live version, corpus or scorers are broken.
func (r Rollout) Rollback(ctx context.Context, name, to string) (Outcome, error) {
	t, err := r.Project.Current(name)
	if err != nil {
		return Outcome{}, err
	}
	live, err := r.live(ctx, t)
	if err != nil {
		return Outcome{}, err
	}
	if to = cmp.Or(to, live.Previous); to == "" {
		return Outcome{}, fmt.Errorf("%s has no version before %s to roll back to: --to ID takes any retired one", name, live.ID)
	}
	v, err := r.version(ctx, to)
	if err != nil {
		return Outcome{}, err
	}
	if v.Tool != name {
		return Outcome{}, fmt.Errorf("%s is a version of %s, not of %s", v.ID, v.Tool, name)
	}
	if v.State == gate.Retired { // or else the gate has words for it
		if err := r.loads(ctx, v); err != nil {
			return Outcome{}, err
		}
	}
	v, err = r.change(ctx, nil, v.ID, func(m *mover) error {
		if m.live.ID != live.ID {
			return fmt.Errorf("%s has just replaced %s as the live version of %s: see airlock status, and try again", m.live.ID, live.ID, name)
		}
		m.v.Reasons = nil
		return m.move(gate.EventRollBack, gate.Reason{Code: CodeRolledBack, Message: "rolled back from " + live.ID})
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcomeOf(v), nil
}
