package store

import (
	"os"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
)

// testdata/format1 is a store that the release with format 1 wrote: a tool was
// evaluated, and a rewrite passed the gate and was approved.
func TestFormat1OpensWhole(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/format1")))
	s := open(t, dir)
	const head = "7046059741469e9951a112a896cfa7d0eb094a23973bbb53c603346235db122c"
	if v := must(s.Verify(t.Context(), head)); !v.OK || v.Head != head {
		t.Errorf("it does not verify: %+v", v)
	}
	versions := get(s, func(tx *Tx) ([]Version, error) { return tx.Versions("digit") })
	attempts := get(s, func(tx *Tx) ([]Attempt, error) { return tx.Attempts("digit") })
	if len(versions) != 2 || versions[0].State != gate.Retired || versions[1].State != gate.Live || len(attempts) != 1 {
		t.Errorf("it has %+v and %+v", versions, attempts)
	}
	if !enqueue(s, "a question") {
		t.Error("it has no queue")
	}
}

// format2Store opens a store that the release with format 2 wrote. A rewrite of "count"
// went through shadow and a canary, was pinned and was rolled back; calls were served,
// confirmed and corrected; audits raised four alarms and cleared one; and of three
// tokens one was revoked.
func format2Store(t *testing.T) *Store {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/format2")))
	return open(t, dir)
}

func TestFormat2OpensWhole(t *testing.T) {
	s := format2Store(t)
	const head = "72e15b4e4346d90c7c1c23a13f29f005a64b56f5780e76edaa88d40df7629877"
	if v := must(s.Verify(t.Context(), head)); !v.OK || v.Head != head {
		t.Errorf("it does not verify: %+v", v)
	}
	wantRows(t, s, map[string]int{
		"alarms": 3, "budget_use": 1, "call_counts": 2, "calls": 4, "canaries": 1, "confirmations": 1, "cycles": 2, "declined": 1,
		"feedback": 2, "fenced": 1, "jobs": 3, "kept": 2, "log": 25, "pins": 1, "queue": 3, "scores": 2, "shadow_examples": 2,
		"shadow_fields": 1, "shadows": 1, "states": 1, "tokens": 3, "tools": 2, "verdicts": 1, "versions": 3,
	})
	check(s.View(t.Context(), func(tx *Tx) error {
		call := must(tx.Calls(CallFilter{Tool: "count", Feedback: true}))[1]
		if writes := call.Tape.Writes(); len(writes) != 1 || string(writes[0].Body) != `{"text":"a"}` || string(call.Output) != `{"n":1}` {
			t.Errorf("its first call is %+v, and wrote %+v", call, writes)
		}
		if f := must(tx.Feedback(call.ID))[0]; f.Comment != "one more" || string(f.Correction) != `{"n":2}` {
			t.Errorf("its feedback is %+v", f)
		}
		pair := Pair{Candidate: "v3", Live: "v2"}
		if traffic, examples := must(tx.Traffic(pair, noon)), must(tx.Examples(pair)); traffic.Disagreements != 2 || examples[0].Candidate != `{"n":2}` {
			t.Errorf("its shadow is %+v, with %+v", traffic, examples)
		}
		if live, cycle := must(tx.Live("count")), must(tx.Cycles("count"))[0]; live.ID != "v2" || cycle.Figures.Corpus != (Mean{1, 8}) {
			t.Errorf("%+v is live, and the cycle is %+v", live, cycle)
		}
		if waiting := must(tx.Items("count", false)); len(waiting) != 2 || len(must(s.Blob(waiting[0].Subject))) == 0 {
			t.Errorf("its queue is %+v", waiting)
		}
		return nil
	}))
}

func TestExamplesOfFormat2ExpireWithTheirWindow(t *testing.T) {
	s := format2Store(t)
	var since time.Time
	check(s.db.QueryRow(`SELECT since FROM shadows`).Scan(timeColumn{&since}))
	if early, late := must(s.ExpireExamples(t.Context(), since)), must(s.ExpireExamples(t.Context(), since.Add(1))); early != 0 || late != 2 {
		t.Errorf("%d went early, and %d in time", early, late)
	}
}

// testdata/format3 is that store, upgraded, with made-up rows in the tables that
// it left empty. See TestEveryTableSurvivesABackup.
func TestFormat3OpensWhole(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/format3")))
	s := open(t, dir)
	const head = "4634dfa9a466ef9fd9616471ca4d7007a09db93c7030d23d87bf95139fdef568"
	if v := must(s.Verify(t.Context(), head)); !v.OK || v.Head != head {
		t.Errorf("it does not verify: %+v", v)
	}
	wantRows(t, s, map[string]int{
		"alarms": 3, "archives": 1, "attempts": 1, "budget_use": 1, "call_counts": 2, "call_scores": 1, "call_usage": 1, "calls": 5,
		"calls_size": 1, "canaries": 1, "confirmations": 1, "critiques": 1, "cursors": 1, "cycles": 2, "declined": 1, "dev_marks": 1,
		"feedback": 2, "fenced": 1, "freed_modules": 1, "improvements": 1, "jobs": 3, "kept": 2, "log": 33, "log_head": 1, "login_codes": 1,
		"numbers": 5, "pins": 1, "queue": 3, "rounds": 1, "samples": 1, "scores": 2, "setups": 1, "shadow_examples": 2, "shadow_fields": 1,
		"shadow_spending": 1, "shadows": 1, "states": 1, "tokens": 3, "tools": 2, "tries": 1, "verdicts": 1, "versions": 5,
	})
}

func wantRows(t *testing.T, s *Store, rows map[string]int) {
	for table, want := range rows {
		var got int
		if check(s.db.QueryRow(`SELECT COUNT(*) FROM ` + table).Scan(&got)); got != want {
			t.Errorf("%s has %d rows, want %d", table, got, want)
		}
	}
}
