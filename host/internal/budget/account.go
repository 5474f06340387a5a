package budget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

// An account is one holder's use of one rate, as this server knows it.
type account struct {
	book     *Book
	name     string
	per      time.Duration
	inFlight atomic.Int64

	mu     sync.Mutex // also for its windows
	window *window
}

// A claim is an account, under the limit that was in force when a call began.
type claim struct {
	*account
	setting string
	limit   amount
}

// A reservation is part of a window's lease that one request may take.
type reservation struct {
	window *window
	most   amount
	limit  amount
}

// enter counts a call as in flight. A bound of zero is none.
func (c claim) enter(bound int) error {
	for {
		n := c.inFlight.Load()
		if bound > 0 && n >= int64(bound) {
			return refusal(c.setting+".concurrency", time.Second, "%s has as many calls in flight as it may: %d", c.name, bound)
		}
		if c.inFlight.CompareAndSwap(n, n+1) {
			return nil
		}
	}
}

// reserve waits if only this server's other reservations stand in its way, since
// they tend to take far less.
func (c claim) reserve(ctx context.Context, most amount) (reservation, error) {
	if kind, lacks := c.limit.lacks(most); lacks {
		return reservation{}, refusal(c.setting+"."+kindNames[kind], 0,
			"%s may use %s in %v, and this could take %s", c.name, c.limit.words(kind), brief(c.per), most.words(kind))
	}
	for {
		w, settled, err := c.tryReserve(ctx, most)
		if settled == nil {
			return reservation{w, most, c.limit}, err
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return reservation{}, ctx.Err()
		}
	}
}

func (c claim) tryReserve(ctx context.Context, most amount) (_ *window, wait <-chan struct{}, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.current()
	if err := w.provide(ctx, most, c.limit); err != nil {
		c.book.log.Error("cannot lease from a budget", "account", c.name, "error", err)
		fault := "cannot be read"
		if errors.Is(err, store.ErrFull) {
			fault = "cannot be charged, because the server's disk is full"
		}
		return nil, nil, cmp.Or[error](ctx.Err(), refusal(c.setting, time.Second, "the budget of %s %s", c.name, fault))
	}
	if w.free.covers(most) {
		w.free, w.reserved = w.free.minus(most), w.reserved.plus(most)
		return w, nil, nil
	}
	if kind, lacks := w.free.plus(w.unleased).plus(w.reserved).lacks(most); lacks {
		return nil, nil, c.spent(kind, most, time.Until(w.ends))
	}
	if w.settled == nil {
		w.settled = make(chan struct{})
	}
	return nil, w.settled, nil
}

func (c claim) spent(kind int, most amount, wait time.Duration) *Refusal {
	reason := fmt.Sprintf("%s has used its %s for this %v", c.name, c.limit.words(kind), brief(c.per))
	if kind != calls {
		reason = fmt.Sprintf("%s has too little left of its %s for this %v to pay for a request that could take %s",
			c.name, c.limit.words(kind), brief(c.per), most.words(kind))
	}
	return refusal(c.setting+"."+kindNames[kind], max(wait, 1), "%s", reason)
}

// current returns the window that holds now. One that has begun stays until it
// ends, even if the clock is set back.
func (a *account) current() *window {
	if now := time.Now(); a.window == nil || !now.Before(a.window.ends) {
		if a.window != nil {
			a.window.retire()
		}
		a.window = &window{account: a, ends: now.Truncate(a.per).Add(a.per)}
	}
	return a.window
}

// settle charges what the request took to the window in which it began.
func (r reservation) settle(took amount) {
	w := r.window
	w.account.mu.Lock()
	defer w.account.mu.Unlock()
	w.reserved, w.free = w.reserved.minus(r.most), w.free.plus(r.most).minus(took.under(r.limit))
	if w.settled != nil {
		close(w.settled)
		w.settled = nil
	}
	if took != (amount{}) { // a stream of refusals by another account must not keep the lease
		w.putOff()
	}
	w.giveBackLater()
}

func (a *account) close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.window == nil {
		return nil
	}
	defer a.window.retire()
	return a.window.giveBack(context.Background())
}
