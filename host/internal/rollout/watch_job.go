package rollout

import (
	"context"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/watch"
)

// AuditJob names the scheduled audit.
const AuditJob = "audit"

// CycleJob names the scheduled cycle of a tool.
func CycleJob(tool string) string { return "cycle " + tool }

// SampleJob names the scheduled draw of a tool's outputs for a person to rate.
func SampleJob(tool string) string { return "sample " + tool }

// Due reports whether a job is to run now, in a server that started then. The schedule
// of one that has never run counts from the first time that this is asked.
func (r Rollout) Due(ctx context.Context, job string, s config.Schedule, started time.Time) (bool, error) {
	ran, err := store.Get(ctx, r.Project.Store, func(tx *store.Tx) (time.Time, error) { return tx.Ran(job) })
	if err != nil {
		return false, err
	}
	if ran.IsZero() || ran.After(r.now()) { // the clock was put back
		return false, r.SetRan(ctx, job)
	}
	return watch.Due(s, ran, started, r.now()), nil
}

// SetRan notes that a job has just run.
func (r Rollout) SetRan(ctx context.Context, job string) error {
	return r.Project.Store.Update(ctx, func(tx *store.Tx) error { return tx.SetRan(job, r.now()) })
}
