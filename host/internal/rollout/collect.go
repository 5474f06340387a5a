package rollout

import (
	"context"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

// Collected is the result of Collect.
type Collected struct {
	DryRun bool  `json:"dry_run"`
	Bytes  int64 `json:"bytes"`
	store.Garbage
}

// Collect frees what nothing needs. See store.Store.Collect.
func (r Rollout) Collect(ctx context.Context, age time.Duration, dryRun bool) (Collected, error) {
	r.progress("looking for what nothing needs", 0, 0)
	garbage, err := r.Project.Store.Collect(ctx, r.now().Add(-age), dryRun, r.act("gc"))
	return Collected{dryRun, garbage.Bytes(), garbage}, err
}
