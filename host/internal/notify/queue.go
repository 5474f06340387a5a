package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/store"
)

const (
	// The pause between attempts grows fourfold from the first to the last.
	firstPause = 5 * time.Second
	lastPause  = time.Hour
	// patience is how long a hook may fail before the events that are as old are dropped.
	// Git is waited for without end.
	patience = 72 * time.Hour

	// OnlyDue is the since of Deliver that hurries nothing.
	OnlyDue = math.MaxInt64
)

// A queue is what waits for one receiver.
type queue struct {
	Outbox
	receiver
	cursor store.Cursor
	events []Event    // not yet described
	end    int64      // of the log
	endsIn store.Hash // is set once the events have been read
}

// openQueue reads the cursor, and no events yet.
func (o Outbox) openQueue(ctx context.Context, r receiver) (*queue, error) {
	q := &queue{Outbox: o, receiver: r}
	err := o.Store.View(ctx, func(tx *store.Tx) error {
		cursors, cursorsErr := tx.Cursors()
		end, err := tx.LogEnd()
		q.cursor, q.end = cursors[r.id], end
		return cmp.Or(cursorsErr, err)
	})
	if err == nil && q.cursor.Receiver == "" { // Register failed, or had another airlock.yaml
		q.cursor = r.start(q.end)
		err = q.save(ctx)
	}
	return q, err
}

// readPage is how many entries are in memory at once.
const readPage = 1000

// read finds the events that follow the cursor.
func (q *queue) read(ctx context.Context) error {
	q.events, q.end, q.endsIn = nil, q.cursor.Seq, ""
	return q.Store.View(ctx, func(tx *store.Tx) error {
		for {
			entries, err := tx.EntriesAfter(q.end, readPage)
			if err != nil || len(entries) == 0 {
				return err
			}
			for _, entry := range entries {
				kind, err := kindOf(tx, entry)
				if err != nil {
					return err
				}
				if q.end, q.endsIn = entry.Seq, entry.Hash; slices.Contains(q.receiver.events, kind) {
					q.events = append(q.events, Event{Type: kind, Time: entry.Time, entry: entry})
				}
			}
		}
	})
}

// catchUp delivers in order until something fails. The caller holds the lease.
func (o Outbox) catchUp(ctx context.Context, r receiver, since int64) error {
	q, err := o.openQueue(ctx, r)
	if err != nil || q.cursor.Seq >= q.end || q.resting() && q.end <= since {
		return err
	}
	if err := q.read(ctx); err != nil {
		return err
	}
	switch {
	case len(q.events) == 0:
	case q.resting() && q.events[len(q.events)-1].entry.Seq <= since:
		return nil
	case r.hook == nil:
		err = q.commitAll(ctx)
	default:
		err = q.postAll(ctx)
	}
	if err != nil {
		return q.failed(ctx, err)
	}
	if q.cursor.Seq == q.end {
		return nil
	}
	q.cursor.Seq = q.end
	return q.save(ctx)
}

// resting reports whether it is too soon to retry. A clock that is set back does not add to the wait.
func (q *queue) resting() bool {
	wait := time.Until(q.cursor.Due)
	return wait > 0 && wait <= lastPause
}

// taken notes that the receiver has all events up to an entry.
func (q *queue) taken(ctx context.Context, seq int64) error {
	q.cursor.Seq, q.cursor.Trouble = seq, recovered(q.cursor.Trouble)
	return q.save(ctx)
}

func recovered(t store.Trouble) store.Trouble {
	return store.Trouble{Dropped: t.Dropped, DroppedAt: t.DroppedAt}
}

// failed notes an attempt that failed, and returns why it did.
func (q *queue) failed(ctx context.Context, cause error) error {
	c, now := &q.cursor, time.Now().UTC()
	if c.Attempts++; c.Attempts == 1 {
		c.FailingSince = now
	}
	pause := firstPause << min(2*(c.Attempts-1), 10)
	if refused, ok := errors.AsType[refusal](cause); ok {
		pause = max(pause, refused.retryAfter)
	}
	c.Problem, c.Due = cause.Error(), now.Add(min(pause, lastPause))
	if dropped := q.dropOld(now); dropped > 0 {
		cause = fmt.Errorf("%w; gave up on %d of its events", cause, dropped)
	}
	return errors.Join(cause, q.save(ctx))
}

func (q *queue) dropOld(now time.Time) (dropped int) {
	c := &q.cursor
	if q.hook == nil || now.Sub(c.FailingSince) < patience {
		return 0
	}
	for _, e := range q.events {
		if now.Sub(e.Time) < patience {
			break
		}
		c.Seq, c.Dropped, c.DroppedAt = e.entry.Seq, c.Dropped+1, now
		dropped++
	}
	return dropped
}

// save writes the cursor even if time has run out, or else a hook would get an event again.
func (q *queue) save(ctx context.Context) error {
	return q.Store.Update(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		held, err := tx.Holds(store.Entry{Seq: q.end, Hash: q.endsIn})
		if err != nil || !held && q.endsIn != "" {
			return cmp.Or(err, errors.New("the store was restored during the delivery"))
		}
		return tx.SetCursor(q.cursor)
	})
}
