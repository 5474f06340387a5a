package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/host/internal/compare"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
	"github.com/airlock/airlock/host/internal/watch"
)

// onOwnCalls compares the shares of calls that did not fail, each version on its own:
// the live one now, and the rival in its last term.
func (d *duel) onOwnCalls(ctx context.Context, v store.Version) (p watch.Pair, err error) {
	term := d.terms[slices.IndexFunc(d.terms, func(t store.Term) bool { return t.Version == v.ID })]
	err = d.Project.Store.View(ctx, func(tx *store.Tx) error {
		live, liveErr := tx.CallCounts(d.callsSince(d.since))
		rival, err := tx.CallCounts(store.CallFilter{Tool: v.Tool, Version: v.ID, Since: term.Time})
		if err = cmp.Or(liveErr, err); err != nil || live.Calls == 0 || rival.Calls < watch.MinCalls {
			return err
		}
		if live, err = d.lessOutages(tx, live); err == nil {
			p = watch.Pair{Live: successOf(live).Score, Rival: successOf(rival).Score, Count: rival.Calls}
		}
		return err
	})
	return p, err
}

// lessOutages takes out of the live version's counts the calls that failed in an
// outage, going by its latest recorded failures: the rival's past had no part in that
// outage. It fails if the trouble is not shown without them.
func (d *duel) lessOutages(tx *store.Tx, counts store.CallCounts) (store.CallCounts, error) {
	allow := d.tool.Allow
	if counts.Errors == 0 || !d.Project.IsUpstream(d.live) && len(allow.HTTP)+len(allow.Tools)+len(allow.Models) == 0 {
		return counts, nil
	}
	failures, outages, err := d.recordedFailures(tx)
	switch {
	case err != nil:
		return counts, err
	case failures == 0:
		return counts, fmt.Errorf("no failure of %s is recorded, so an outage cannot be ruled out", d.live.ID)
	case outages == 0:
		return counts, nil
	}
	excused := counts.Errors * outages / failures
	own := store.CallCounts{Calls: counts.Calls - excused, Errors: counts.Errors - excused}
	if !d.troubledBy(own) {
		return counts, fmt.Errorf("%d of the last %d failures of %s came while something that it calls was down", outages, failures, d.live.ID)
	}
	return own, nil
}

func (d *duel) recordedFailures(tx *store.Tx) (failures, outages int, err error) {
	filter := d.callsSince(d.since)
	filter.Errors, filter.Limit = true, maxWatched
	calls, err := tx.Calls(filter)
	for _, c := range calls {
		o, _ := outcomeOfRecord(c)
		if o.Status == tool.Failed || o.Status == tool.InvalidResult {
			failures++
		}
		if compare.InOutage(o) {
			outages++
		}
	}
	return failures, outages, err
}

// troubledBy reports whether the watch would have acted on these counts alone.
func (d *duel) troubledBy(counts store.CallCounts) bool {
	if d.hurried {
		_, bursts := watch.Bursts(d.rules.Burst, counts)
		return bursts
	}
	verdict, _ := watch.Judge(store.Figures{Threshold: d.trouble.Bar, Traffic: successOf(counts)})
	return verdict == watch.Under
}
