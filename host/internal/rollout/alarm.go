package rollout

import (
	"context"

	"github.com/airlock/airlock/host/internal/store"
)

// Alarms returns the open alarms of a tool, oldest first. If tool is empty it returns
// all, which include those of upstreams and of the tools that they pass on.
func (r Rollout) Alarms(ctx context.Context, tool string) ([]store.Alarm, error) {
	return store.Get(ctx, r.Project.Store, func(tx *store.Tx) ([]store.Alarm, error) { return tx.Alarms(tool) })
}
