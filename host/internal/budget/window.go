package budget

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

const (
	// leaseShare is how many leases ahead of need make up a limit.
	leaseShare = 100
	// idleTime is how long a lease is kept unused.
	idleTime = 2 * time.Second
	// staleTime is how long a budget that had no room is taken to have none. Other
	// servers may give some back.
	staleTime = time.Second
	// keepTime is how long the store keeps an interval after its end, in case a
	// clock is set back.
	keepTime = 24 * time.Hour
)

// A window is one interval of an account. What this server has leased in it is spent,
// reserved or free. Its account's lock must be held.
type window struct {
	account *account
	ends    time.Time
	limit   amount // under which the lease was taken

	// free is negative if requests took more than they had reserved.
	free, reserved amount
	unleased       amount // by any server, when the store was read
	read           time.Time
	// unwritten is what a full disk has kept from being added to the store's count. It is
	// negative for what could not be given back.
	unwritten amount

	settled chan struct{} // closed when a reservation ends
	idle    *time.Timer   // gives back what is free
	retired bool
}

// provide leases enough for free to cover an amount, if the store has that much.
func (w *window) provide(ctx context.Context, needed, limit amount) error {
	if limit != w.limit {
		if err := w.giveBack(ctx); err != nil && !errors.Is(err, store.ErrFull) {
			return err
		}
		w.limit, w.read = limit, time.Time{}
	}
	if w.free.covers(needed) || !w.free.plus(w.unleased).covers(needed) && time.Since(w.read) < staleTime {
		return nil
	}
	err := w.lease(ctx, needed)
	if errors.Is(err, store.ErrFull) && needed == (amount{calls: 1}) {
		w.account.book.log.Warn("counting a budget's calls in memory", "account", w.account.name, "error", err)
		return w.borrow(ctx, needed)
	}
	return err
}

func (w *window) lease(ctx context.Context, needed amount) error {
	var unleased, lease amount
	err := w.account.book.store.Update(ctx, func(tx *store.Tx) (err error) {
		if unleased, err = w.left(tx); err != nil {
			return err
		}
		if lease = w.leaseFor(needed, unleased); lease == (amount{}) {
			return nil
		}
		if err := tx.ForgetBudgetUse(time.Now().Add(-keepTime)); err != nil {
			return err
		}
		return tx.AddBudgetUse(w.key(), w.ends, store.BudgetUse(lease.plus(w.unwritten)))
	})
	if err == nil {
		if w.add(lease, unleased); lease != (amount{}) {
			w.unwritten = amount{}
		}
	}
	return err
}

// borrow is lease without the write, so that a full disk does not stop every tool that
// has a limit on calls. Until it is written, no other server knows of it.
func (w *window) borrow(ctx context.Context, needed amount) error {
	unleased, err := store.Get(ctx, w.account.book.store, w.left)
	if err == nil {
		lease := w.leaseFor(needed, unleased)
		w.add(lease, unleased)
		w.unwritten = w.unwritten.plus(lease)
	}
	return err
}

// left is what no server has leased.
func (w *window) left(tx *store.Tx) (amount, error) {
	used, err := tx.BudgetUse(w.key(), w.ends)
	return w.limit.minus(amount(used)).minus(w.unwritten), err
}

func (w *window) add(lease, unleased amount) {
	w.free, w.unleased, w.read = w.free.plus(lease), unleased.minus(lease), time.Now()
}

// leaseFor is what is missing and a little more, or nothing if there is not enough.
func (w *window) leaseFor(needed, unleased amount) (lease amount) {
	if !w.free.plus(unleased).covers(needed) {
		return lease
	}
	for kind, missing := range needed.minus(w.free) {
		if needed[kind] > 0 && missing > 0 {
			lease[kind] = min(missing+w.limit[kind]/leaseShare, unleased[kind])
		}
	}
	return lease
}

func (w *window) key() string { return fmt.Sprintf("%s per %v", w.account.name, w.account.per) }

// giveBack returns what is free to the store, and charges any debt.
func (w *window) giveBack(ctx context.Context) error {
	if w.free == (amount{}) && w.unwritten == (amount{}) || w.retired {
		return nil
	}
	due := w.unwritten.minus(w.free)
	err := w.account.book.store.Update(ctx, func(tx *store.Tx) error {
		return tx.AddBudgetUse(w.key(), w.ends, store.BudgetUse(due))
	})
	// After any other error the store may or may not have it, and it must not be used twice.
	w.free, w.unwritten, w.read = amount{}, amount{}, time.Time{}
	if errors.Is(err, store.ErrFull) {
		w.unwritten = due
		w.giveBackLater()
	}
	return err
}

// giveBackLater calls giveBack after idleTime, unless that is already arranged.
func (w *window) giveBackLater() {
	if w.idle != nil || w.retired {
		return
	}
	w.idle = time.AfterFunc(idleTime, func() {
		w.account.mu.Lock()
		defer w.account.mu.Unlock()
		w.idle = nil
		if err := w.giveBack(context.Background()); err != nil {
			w.account.book.log.Error("cannot give back a lease", "account", w.account.name, "error", err)
		}
	})
}

// putOff cancels what giveBackLater arranged.
func (w *window) putOff() {
	if w.idle != nil {
		w.idle.Stop()
		w.idle = nil
	}
}

// retire keeps the window from touching the store again.
func (w *window) retire() {
	w.putOff()
	w.retired = true
}
