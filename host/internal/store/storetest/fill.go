// Package storetest fills a store with generated traffic, for benchmarks.
package storetest

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/record"
	"github.com/airlock/airlock/host/internal/store"
)

// Span is the time that the calls cover. It is within the default retention.
const Span = 28 * 24 * time.Hour

const batchSize = 10_000

// Fill records n small calls, evenly over the Span that ends now, and shared among the
// versions in turn. They come from 20 callers. About one in 50 failed, one in 200 is
// flagged, and one in 100 has feedback. A million take about 400 MB.
func Fill(ctx context.Context, s *store.Store, n int, versions ...store.Version) error {
	start, step := time.Now().Add(-Span), Span/time.Duration(n)
	for done := 0; done < n; done += batchSize {
		calls := make([]store.Call, min(batchSize, n-done))
		for i := range calls {
			number := done + i
			calls[i] = call(number, start.Add(time.Duration(number)*step), versions[number%len(versions)])
		}
		if err := s.Update(ctx, func(tx *store.Tx) error { return add(tx, calls) }); err != nil {
			return err
		}
	}
	return nil
}

// call goes by primes, so that no kind of call falls to one version alone.
func call(number int, at time.Time, v store.Version) store.Call {
	c := store.Call{
		ID: record.NewID(at), Time: at, Caller: fmt.Sprint("caller", number/7%20), Tool: v.Tool, Version: v.ID,
		Args: fmt.Appendf(nil, `{"text":"Title number %d"}`, number), Output: fmt.Appendf(nil, `{"slug":"title-number-%d"}`, number),
		Status: "ok", Fuel: 20_000, Elapsed: time.Duration(50+number%997) * time.Microsecond, Tape: new(host.Tape),
	}
	if number%53 == 0 {
		c.Output, c.Status, c.Code, c.Message = nil, "failed", string(host.CodePluginError), "it went wrong"
	}
	if number%199 == 0 {
		c.Flags = []string{"guard tone: it scored 0.5"}
	}
	return c
}

func addUsage(tx *store.Tx, calls []store.Call) error {
	type hour struct {
		tool  string
		start time.Time
	}
	hours := map[hour]store.Usage{}
	for i := range calls {
		h := hour{calls[i].Tool, calls[i].Time.Truncate(time.Hour)}
		u := hours[h]
		u.AddCall(&calls[i])
		hours[h] = u
	}
	for h, u := range hours {
		if err := tx.AddUsage(h.tool, h.start, u); err != nil {
			return err
		}
	}
	return nil
}

func add(tx *store.Tx, calls []store.Call) error {
	err := cmp.Or(tx.AddCalls(calls...), addUsage(tx, calls))
	for i := 0; i < len(calls) && err == nil; i++ {
		c, counts := &calls[i], store.CallCounts{Calls: 1}
		if c.Status != "ok" {
			counts.Errors = 1
		}
		if err = tx.AddCallCounts(c.Tool, c.Version, c.Time, counts); err == nil && i%101 == 0 {
			err = tx.AddFeedback(&store.Feedback{CallID: c.ID, Time: c.Time, Author: c.Caller, Score: new(1.0)})
		}
	}
	return err
}
