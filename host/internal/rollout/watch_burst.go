package rollout

import (
	"context"
	"errors"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/watch"
)

// WatchBurst looks for a burst of errors after a promotion, and acts on it. Where there
// is none it only reads a few rows, so it can be called every few seconds.
func (r Rollout) WatchBurst(ctx context.Context, t *config.Tool) (Watched, error) {
	return r.lookAt(ctx, t, (*look).burst)
}

func (l *look) burst(ctx context.Context) error {
	if l.rules.Off {
		return errors.Join(l.alarm(ctx, watch.AlarmBurst, ""), l.alarm(ctx, watch.AlarmUnder, ""), l.alarm(ctx, watch.AlarmInconclusive, ""))
	}
	rule, term, now := l.rules.Burst, l.terms[0], l.now()
	fresh := watch.Promoted(term) && now.Sub(term.Time) <= rule.Within
	alarm, open := l.open(watch.AlarmBurst)
	if rule.Off || !fresh && !open {
		return l.alarm(ctx, watch.AlarmBurst, "")
	}
	d, job := &duel{look: l, since: later(term.Time, now.Add(-rule.Window)), hurried: true}, "burst "+l.tool.Name
	var bursts bool
	var compared time.Time
	err := l.Project.Store.View(ctx, func(tx *store.Tx) (err error) {
		if bursts, err = d.findBurst(tx); bursts && err == nil {
			compared, err = tx.Ran(job)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case !bursts:
		return l.alarm(ctx, watch.AlarmBurst, "")
	case !fresh || open && !watch.Retry(alarm.Raised, compared, now):
		return nil
	}
	err = l.remedy(ctx, watch.AlarmBurst, d)
	return errors.Join(err, l.SetRan(ctx, job))
}

// findBurst sets the trouble if there is one.
func (d *duel) findBurst(tx *store.Tx) (bursts bool, err error) {
	filter := d.callsSince(d.since)
	counts, err := tx.CallCounts(filter)
	if d.trouble, bursts = watch.Bursts(d.rules.Burst, counts); err != nil || !bursts {
		return false, err
	}
	filter.Limit, filter.Brief = maxWatched, true
	calls, err := tx.Calls(filter)
	return !watch.OneCaller(calls), err
}
