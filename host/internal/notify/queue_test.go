package notify

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/host/internal/budget"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
)

func alarmed(codes ...string) (summaries []string) {
	for _, code := range codes {
		summaries = append(summaries, "drift: Alarm on t: "+code)
	}
	return summaries
}

func TestRetriesBackOffAndKeepTheOrder(t *testing.T) {
	h := newHook(t)
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "notify: {url: %s}", h.URL)
		f.raise("a", "")
		f.raise("b", "")
		h.status.Store(http.StatusServiceUnavailable)
		f.deliver()
		first := h.want(t, alarmed("a")...)[0]
		for _, seconds := range []time.Duration{5, 20, 80, 320, 1280, 3600, 3600} {
			time.Sleep(seconds*time.Second - time.Nanosecond)
			f.wantDelivered()
			h.want(t)
			time.Sleep(time.Nanosecond)
			f.deliver()
			if again := h.want(t, alarmed("a")...)[0]; again.Header.Get("webhook-id") != first.Header.Get("webhook-id") || !bytes.Equal(again.body, first.body) {
				t.Fatalf("a retry differs: %v %s", again.Header, again.body)
			}
		}
		if s := f.status(0); s.Waiting != 2 || s.Attempts != 8 || s.Next[0].ID != first.Header.Get("webhook-id") || s.Next[1].ID == s.Next[0].ID {
			t.Errorf("got %+v", s)
		}
		h.status.Store(0)
		Check(f.Hurry(t.Context()))
		f.wantDelivered()
		h.want(t, alarmed("a", "b")...)
		if s := f.status(0); s.Waiting != 0 || s.Problem != "" {
			t.Errorf("got %+v", s)
		}

		h.status.Store(http.StatusTooManyRequests)
		f.raise("c", "")
		if f.deliver(); time.Until(f.status(0).Due) != 10*time.Minute {
			t.Errorf("Retry-After is not heeded: %+v", f.status(0))
		}
		h.take()
		h.status.Store(0)
		since := Must(f.Register(t.Context()))
		f.Deliver(t.Context(), since)
		h.want(t)
		f.raise("d", "")
		f.Deliver(t.Context(), since) // a new event is worth an attempt
		h.want(t, alarmed("c", "d")...)
	})
}

func TestAHookThatFailsForDaysLosesOnlyItsOldEvents(t *testing.T) {
	h := newHook(t)
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "notify: {url: %s}", h.URL)
		h.status.Store(http.StatusGone)
		f.raise("old", "")
		time.Sleep(2 * patience) // with no attempt, which must not count
		f.deliver()
		time.Sleep(patience - time.Hour)
		f.raise("new", "")
		if f.deliver(); f.status(0).Dropped != 0 {
			t.Fatalf("got %+v", f.status(0))
		}
		time.Sleep(time.Hour)
		f.deliver()
		if s := f.status(0); s.Dropped != 1 || s.Waiting != 1 || s.Problem != "it answered 410 Gone" {
			t.Fatalf("got %+v", s)
		}
		h.take()
		h.status.Store(0)
		time.Sleep(time.Hour)
		f.wantDelivered()
		if h.want(t, alarmed("new")...); f.status(0).Dropped != 1 {
			t.Errorf("got %+v", f.status(0))
		}
	})
}

func TestAHookGetsNothingFromBeforeItWasAdded(t *testing.T) {
	stays, comes := newHook(t), newHook(t)
	one, both := "notify: {url: "+stays.URL+"}", "notify: [{url: "+comes.URL+"}, {url: "+stays.URL+", events: drift}]"
	f := newFixture(t, "%s", one)
	for i, settings := range []string{both, one, both} {
		f.raise(fmt.Sprint(i), "")
		f.configure("%s", settings)
	}
	f.raise("3", "")
	f.wantDelivered()
	stays.want(t, alarmed("0", "1", "2", "3")...)
	comes.want(t, alarmed("3")...)
}

func TestNoEventIsSentTwiceAtOnce(t *testing.T) {
	h := newHook(t)
	f := newFixture(t, "notify: {url: %s}", h.URL)
	f.raise("a", "")
	f.raise("b", "")
	var others sync.WaitGroup
	for range 4 {
		o := Outbox{f.Open().Project.Store, f.Config}
		others.Go(func() { o.Deliver(t.Context(), 0) })
	}
	others.Wait()
	h.want(t, alarmed("a", "b")...)
}

func TestASilentHookHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	asked := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		close(asked)
		<-r.Context().Done()
	}))
	defer silent.Close()
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	h := newHook(t)
	f := newFixture(t, "notify: [{url: %s}, {url: %s}]", silent.URL, h.URL)
	f.raise("a", "")
	go func() {
		for <-asked; f.status(1).Waiting > 0; {
			time.Sleep(time.Millisecond)
		}
		giveUp()
	}()
	if errs := f.Deliver(ctx, 0); fmt.Sprint(errs) != "[hook 1: it did not answer in time]" || f.status(0).Waiting != 1 {
		t.Errorf("got %v, and %+v", errs, f.status(0))
	}
	h.want(t, alarmed("a")...)
}

func (f *fixture) courier(log *Log) *Courier {
	c := NewCourier(f.Open().Project.Store, log.Logger())
	c.Follow(f.Config)
	synctest.Wait()
	return c
}

func TestACourierFollowsTheConfigAndHandsOver(t *testing.T) {
	first, second := newHook(t), newHook(t)
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "notify: {url: %s}", first.URL)
		var log Log
		holder, next := f.courier(&log), f.courier(&log)
		f.raise("a", "")
		f.wantDelivered()
		first.want(t) // the command leaves it to the server
		holder.Close()
		first.want(t, alarmed("a")...)

		first.status.Store(http.StatusNotFound)
		f.raise("b", "")
		time.Sleep(firstPause - time.Second)
		first.want(t, alarmed("b")...)
		log.Want(t, `msg="cannot notify" receiver="hook 1" error="it answered 404 Not Found"`)

		f.configure("notify: {url: %s}", second.URL)
		next.Follow(f.Config)
		f.raise("c", "")
		time.Sleep(time.Minute)
		next.Close()
		first.want(t)
		second.want(t, alarmed("c")...)
	})
}

func TestASpentBudgetIsToldOnceAnInterval(t *testing.T) {
	h := newHook(t)
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "notify: {url: %s}", h.URL)
		rules := []budget.Rule{{Account: "caller ada", Setting: "server.budgets.callers.*"}, {Account: "tool t", Setting: "tools.t.budget"}}
		// refuse has a new server refuse many calls.
		refuse := func(setting string, wait time.Duration, told int) {
			t.Helper()
			c := f.courier(new(Log))
			for range 100 {
				c.Spent("t", rules, &budget.Refusal{Setting: setting, Reason: "none is left", RetryAfter: wait})
			}
			c.Close()
			h.want(t, slices.Repeat([]string{"budget: A budget is spent: none is left (" + setting + ")"}, told)...)
		}
		refuse("tools.t.budget.concurrency", time.Second, 0)
		refuse("tools.t.budget.calls", time.Second, 1)
		refuse("server.budgets.callers.*.cost", 5*time.Hour, 1)
		time.Sleep(time.Minute)
		refuse("tools.t.budget.calls", time.Second, 0)
		time.Sleep(time.Hour)
		refuse("tools.t.budget.calls", time.Second, 1)
		refuse("server.budgets.callers.*.cost", 4*time.Hour, 0)
		time.Sleep(4 * time.Hour)
		refuse("server.budgets.callers.*.cost", 5*time.Hour, 1)
	})
}
