package serve

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// The pause between attempts doubles from the first to the last.
const (
	firstPause = time.Second
	lastPause  = 30 * time.Second
)

// persist calls try until it succeeds or ctx ends, and logs each failure. The
// bell, which may be nil, cuts a pause short.
func persist(ctx context.Context, hurry bell, log *slog.Logger, failure string, try func() error) {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		err := try()
		if err == nil || ctx.Err() != nil {
			return
		}
		log.Error(failure, "error", err, "retry_in", pause)
		select {
		case <-time.After(pause):
		case <-hurry:
		case <-ctx.Done():
			return
		}
	}
}

// A bell wakes one goroutine. Rings that it has not yet heard count as one.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// A latch opens once, and stays open.
type latch struct {
	c    chan struct{}
	open func()
}

func newLatch() latch {
	c := make(chan struct{})
	return latch{c, sync.OnceFunc(func() { close(c) })}
}

func (l latch) done() <-chan struct{} { return l.c }

func (l latch) isOpen() bool {
	select {
	case <-l.c:
		return true
	default:
		return false
	}
}
