package host

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// purses hold the bytes that calls may take: one for live calls, one for dry runs.
type purses struct{ live, dry *semaphore.Weighted }

func newPurses(size int64) purses {
	return purses{semaphore.NewWeighted(size), semaphore.NewWeighted(size)}
}

func (p purses) of(dryRun bool) *semaphore.Weighted {
	if dryRun {
		return p.dry
	}
	return p.live
}

// enter waits for the memory of one call. It waits for the plugin's own share
// first, so that a busy plugin's queue does not stand before other plugins' calls.
func (p *Plugin) enter(ctx context.Context, dryRun bool) error {
	if err := p.share.of(dryRun).Acquire(ctx, p.memory); err != nil {
		return err
	}
	if err := p.host.memory.of(dryRun).Acquire(ctx, p.memory); err != nil {
		p.share.of(dryRun).Release(p.memory)
		return err
	}
	if p.mu.RLock(); p.closed {
		p.leave(dryRun)
		return ErrClosed
	}
	return nil
}

func (p *Plugin) leave(dryRun bool) {
	p.mu.RUnlock()
	p.host.memory.of(dryRun).Release(p.memory)
	p.share.of(dryRun).Release(p.memory)
}
