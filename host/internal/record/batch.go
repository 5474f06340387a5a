package record

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

// A batch is what shares a transaction.
type batch struct {
	calls  []queued
	bytes  int
	counts map[minute]*tally
}

// tally is all that is kept of the calls that are not recorded.
type tally struct {
	store.CallCounts
	store.Usage
}

// queued is a call with the config that was in force when it was made.
type queued struct {
	call   store.Call
	config *config.Project
	bytes  int
}

type minute struct {
	tool, version string
	start         int64
}

func (b *batch) count(m minute, more store.CallCounts) *tally {
	if b.counts == nil {
		b.counts = map[minute]*tally{}
	}
	t := b.counts[m]
	if t == nil {
		t = new(tally)
		b.counts[m] = t
	}
	t.Calls, t.Errors = t.Calls+more.Calls, t.Errors+more.Errors
	return t
}

// take removes the counts, and at most so many of the oldest calls.
func (b *batch) take(most int) batch {
	taken := *b
	*b = batch{}
	if most < len(taken.calls) {
		taken.calls, b.calls = taken.calls[:most], taken.calls[most:]
		for _, q := range b.calls {
			taken.bytes, b.bytes = taken.bytes-q.bytes, b.bytes+q.bytes
		}
	}
	return taken
}

// putBack undoes take.
func (b *batch) putBack(taken batch) {
	b.calls, b.bytes = slices.Concat(taken.calls, b.calls), taken.bytes+b.bytes
	for m, t := range taken.counts {
		b.count(m, t.CallCounts).Add(t.Usage)
	}
}

func (b *batch) save(s *store.Store) error {
	calls := make([]store.Call, len(b.calls))
	for i, q := range b.calls {
		calls[i] = withhold(Redactor(q.config.Server.Record.Redact).Call(q.call), q.config)
	}
	return s.Update(context.Background(), func(tx *store.Tx) error {
		for m, t := range b.counts {
			at := time.Unix(m.start, 0)
			if err := cmp.Or(tx.AddCallCounts(m.tool, m.version, at, t.CallCounts), tx.AddUsage(m.tool, at, t.Usage)); err != nil {
				return err
			}
		}
		return tx.AddCalls(calls...)
	})
}
