package rollout

import (
	"context"
	"strings"

	"github.com/airlock/airlock/host/internal/store"
)

// Log is the record of a project's moves, oldest first.
type Log struct {
	Entries []store.Entry `json:"entries"`
}

// Log returns the entries about a tool, which may since have left airlock.yaml,
// or about all tools if name is empty.
func (r Rollout) Log(ctx context.Context, name string) (Log, error) {
	if err := r.NoteChanges(ctx); err != nil {
		return Log{}, err
	}
	entries, err := store.Get(ctx, r.Project.Store, func(tx *store.Tx) ([]store.Entry, error) { return tx.Log(name) })
	if err == nil && name != "" && len(entries) == 0 {
		_, err = r.Project.Config.Tool(name) // catches a misspelt name
	}
	return Log{Entries: entries}, err
}

// Verify checks the store against its log. kept may be empty, or the head that
// an earlier Verify gave. See store.Store.Verify.
func (r Rollout) Verify(ctx context.Context, kept string) (store.Verification, error) {
	r.progress("verifying", 0, 0)
	return r.Project.Store.Verify(ctx, store.Hash(strings.ToLower(strings.TrimSpace(kept))))
}
