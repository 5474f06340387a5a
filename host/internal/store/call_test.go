package store

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

func TestCallsComeBackAsTheyWere(t *testing.T) {
	s := open(t, t.TempDir())
	want := Call{
		ID: "a", Time: noon, Caller: "ada", Tool: "t", Version: "v1", Args: []byte(`{"a": "` + strings.Repeat("long ", 1e5) + `"}`), Output: []byte("1"),
		Status: "ok", Code: "c", Message: "m", Fuel: 1, Tokens: 2, Cost: 0.5, Elapsed: time.Second,
		Trace: []host.Event{{Kind: "log", Detail: "d"}}, Flags: []string{"f"}, Redacted: true,
	}
	check(update(s, func(tx *Tx) error { return tx.AddCalls(want) }))
	if got := get(s, func(tx *Tx) (Call, error) { return tx.Call("a") }); !reflect.DeepEqual(got, want) {
		t.Errorf("got %.300v", got)
	}
	if n := must(s.ExpireCalls(t.Context(), Retention{MaxBytes: 2000})); n != 0 {
		t.Error("half a megabyte of one word was not compressed")
	}
}

func withCalls(t *testing.T) *Store {
	s := open(t, t.TempDir())
	check(update(s, func(tx *Tx) error {
		check(tx.AddCalls(
			Call{ID: "a", Time: noon, Tool: "t", Version: "v1", Caller: "ada", Status: "ok"},
			Call{ID: "b", Time: noon.Add(time.Minute), Tool: "t", Version: "v2", Caller: "bo", Status: "failed"},
			Call{ID: "c", Time: noon.Add(time.Hour), Tool: "u", Version: "v3", Caller: "ada", Status: "ok", Flags: []string{"f"}},
		))
		for _, f := range []Feedback{
			{CallID: "a", Author: "ada", Score: new(0.0)}, {CallID: "a", Author: "ada", Score: new(1.0)}, {CallID: "a", Author: "ada", Comment: "and"},
			{CallID: "a", Author: "cy", Score: new(0.5)}, {CallID: "c", Author: "ada", Score: new(0.0)},
		} {
			check(tx.AddFeedback(&f))
		}
		return nil
	}))
	return s
}

func TestCallFilters(t *testing.T) {
	s := withCalls(t)
	for f, want := range map[CallFilter]string{
		{}: "cba", {Limit: 2, Brief: true}: "cb", {Tool: "t"}: "ba", {Version: "v1"}: "a", {Since: noon.Add(time.Minute)}: "cb",
		{Caller: "ada"}: "ca", {Errors: true}: "b", {Flagged: true}: "c", {Feedback: true}: "ca", {Feedback: true, Tool: "t", Caller: "ada"}: "a",
		{Before: "c"}: "ba", {Before: "c", Caller: "ada"}: "a", {Before: "a"}: "",
	} {
		got := ""
		for _, c := range get(s, func(tx *Tx) ([]Call, error) { return tx.Calls(f) }) {
			got += c.ID
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", f, got, want)
		}
	}
}

// With a million calls, a query that sorts them or reads them all takes seconds.
func TestRareCallsAreFoundByAnIndexOfTheirOwn(t *testing.T) {
	s := withCalls(t)
	for f, want := range map[CallFilter]string{
		{Errors: true}: "calls_in_error", {Flagged: true}: "calls_flagged", {Feedback: true}: "calls_with_feedback",
	} {
		for _, f.Tool = range []string{"", "t"} {
			picked, args := f.query()
			var unused any
			plan := get(s, func(tx *Tx) ([]string, error) {
				return all(tx, func(step *string) []any { return []any{&unused, &unused, &unused, step} }, `EXPLAIN QUERY PLAN SELECT *`+picked, args...)
			})
			if !strings.Contains(plan[0], want) || slices.Contains(plan, "USE TEMP B-TREE FOR ORDER BY") {
				t.Errorf("%+v: the plan is %q", f, plan)
			}
		}
	}
}

func TestAnAuthorsLatestScoreCounts(t *testing.T) {
	s := withCalls(t)
	for f, want := range map[CallFilter][2]float64{{}: {0.5, 3}, {Tool: "t", Version: "v1"}: {0.75, 2}, {Since: noon.Add(time.Second)}: {0, 1}, {Version: "v2"}: {}} {
		check(s.View(t.Context(), func(tx *Tx) error {
			mean, n, err := tx.FeedbackScore(f)
			if mean != want[0] || float64(n) != want[1] {
				t.Errorf("%+v: got %v of %d, want %v", f, mean, n, want)
			}
			return err
		}))
	}
}

func TestCallCountsGoByTheMinute(t *testing.T) {
	s := open(t, t.TempDir())
	for _, after := range []time.Duration{0, 70 * time.Second, 80 * time.Second} {
		check(update(s, func(tx *Tx) error { return tx.AddCallCounts("t", "v1", noon.Add(after), CallCounts{2, 1}) }))
	}
	counts := func(f CallFilter) CallCounts {
		return get(s, func(tx *Tx) (CallCounts, error) { return tx.CallCounts(f) })
	}
	if got := counts(CallFilter{Version: "v1", Since: noon.Add(90 * time.Second)}); got != (CallCounts{4, 2}) {
		t.Errorf("got %+v", got)
	}
	check(s.ExpireCallCounts(t.Context(), noon.Add(time.Minute)))
	if got := counts(CallFilter{}); got != (CallCounts{4, 2}) {
		t.Errorf("after expiry, got %+v", got)
	}
}
