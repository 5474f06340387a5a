package agent

import (
	"context"
	"fmt"
	"time"
)

const (
	maxHeavy   = 1 // an evaluation uses every core by itself
	maxLight   = 2
	maxWaiting = 16 // for each of those
	// maxTime keeps one agent's slow source from holding the others up for good.
	maxTime = 15 * time.Minute
)

var (
	errBusy    = fmt.Errorf("busy: the limit is %d waiting calls. Wait for your other calls to end, and send this one again", maxWaiting)
	errTooSlow = fmt.Errorf("stopped at the limit of %d minutes for one call: make the source faster", int(maxTime.Minutes()))
)

// A queue lets a few calls run, and a few more wait.
type queue struct{ admitted, running chan struct{} }

func newQueue(running int) *queue {
	return &queue{make(chan struct{}, running+maxWaiting), make(chan struct{}, running)}
}

func (d *Desk) queueFor(o op) *queue {
	d.once.Do(func() { d.light, d.heavy = newQueue(maxLight), newQueue(maxHeavy) })
	if o.heavy {
		return d.heavy
	}
	return d.light
}

// enter waits for a turn. progress may be nil.
func (q *queue) enter(ctx context.Context, progress func(stage string, done, total int)) (leave func(), err error) {
	select {
	case q.admitted <- struct{}{}:
	default:
		return nil, errBusy
	}
	if progress != nil && len(q.running) == cap(q.running) {
		progress("waiting for other calls", 0, 0)
	}
	select {
	case q.running <- struct{}{}:
		return func() { <-q.running; <-q.admitted }, nil
	case <-ctx.Done():
		<-q.admitted
		return nil, ctx.Err()
	}
}
