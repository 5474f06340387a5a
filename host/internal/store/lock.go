package store

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock waits for the right to judge a tool's candidates, which one goroutine of
// one process holds at a time. The system releases it if that process dies. It
// does not stop moves: those are made safe by their transactions.
func (s *Store) Lock(ctx context.Context, tool string) (unlock func(), err error) {
	return s.lock(ctx, lockName("tool", tool))
}

// lockName hashes a tool's name: two may differ only in case, and file names may not.
func lockName(purpose, tool string) string { return purpose + "-" + string(HashOf([]byte(tool))[:16]) }

func (s *Store) lock(ctx context.Context, name string) (unlock func(), err error) {
	dir := filepath.Join(s.dir, "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	type result struct {
		unlock func()
		err    error
	}
	// A wait for a file lock cannot be cancelled, only abandoned.
	locked := make(chan result)
	go func() {
		unlock, err := lockedfile.MutexAt(filepath.Join(dir, name)).Lock()
		select {
		case locked <- result{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case r := <-locked:
		return r.unlock, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
