package serve

import (
	"context"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// check logs a job's failure once for as long as it lasts.
func (w *watcher) check(ctx context.Context, job string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case err == nil:
		delete(w.faults, job)
	case ctx.Err() == nil && w.faults[job] != err.Error():
		w.faults[job] = err.Error()
		w.server.log.Error("a background job failed", "job", job, "error", err)
	}
}

func (w *watcher) tell(watched rollout.Watched) {
	log := w.server.log
	if c := watched.Cycle; c != nil {
		log.Info("watched", "tool", c.Tool, "version", c.Version, "verdict", c.Verdict, "streak", watched.Streak)
	}
	if b := watched.RolledBack; b != nil {
		log.Warn("rolled back", "tool", b.Tool, "from", b.From, "version", b.ID, "reason", b.Reasons[0].Message)
		if r := b.Restored; r != nil {
			log.Warn("restored", "tool", b.Tool, "state", r.State, "folders", r.Folders, "replaced", r.Replaced)
		}
	}
	w.tellAlarms(watched.Alarmed)
}

func (w *watcher) tellAlarms(changes rollout.Alarmed) {
	for _, a := range changes.Raised {
		w.server.log.Error("alarm", append(aboutAlarm(a), "message", a.Message)...)
	}
	for _, a := range changes.Cleared {
		w.server.log.Info("alarm cleared", aboutAlarm(a)...)
	}
}

func aboutAlarm(a store.Alarm) []any {
	if a.Upstream != "" {
		return []any{"upstream", a.Upstream, "tool", a.Tool, "code", a.Code}
	}
	return []any{"tool", a.Tool, "code", a.Code}
}
