package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func by(action string) Act { return Act{Time: noon, Actor: "ada", Action: action, Reason: "a test"} }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func update(s *Store, write func(*Tx) error) error { return s.Update(context.Background(), write) }

func get[T any](s *Store, read func(*Tx) (T, error)) T {
	return must(Get(context.Background(), s, read))
}

func add(s *Store, tool string, state gate.State, source string) Version {
	v := Version{
		Tool: tool, State: state, Origin: OriginOperator,
		Source: must(s.Put([]byte(source))), Module: must(s.Put([]byte("module of " + source))), Contract: must(s.Put([]byte("{}"))),
	}
	check(update(s, func(tx *Tx) error { return tx.Add(&v, by("propose")) }))
	return v
}

func promote(tx *Tx, v Version) error {
	old := must(tx.Live(v.Tool))
	old.State, v.State, v.Previous = gate.Retired, gate.Live, old.ID
	return errors.Join(tx.Save(old, by("retire")), tx.Save(v, by("approve")))
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func wantVerified(t *testing.T, s *Store) Verification {
	t.Helper()
	v := must(s.Verify(t.Context(), ""))
	if !v.OK {
		t.Fatalf("the store does not verify: %q", v.Problems)
	}
	return v
}

func TestOddPaths(t *testing.T) {
	names := []string{"a b", "a#b", "100%25", "é'&=;"}
	if runtime.GOOS != "windows" {
		names = append(names, "a?mode=ro", `a\b:"c"`)
	}
	for _, name := range names {
		dir := filepath.Join(t.TempDir(), name, ".airlock")
		add(open(t, dir), "t", gate.Live, "one")
		if _, err := os.Stat(filepath.Join(dir, "store.db")); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got := must(os.ReadFile(filepath.Join(dir, ".gitignore"))); string(got) != "*\n" {
			t.Errorf("%s: .gitignore is %q", name, got)
		}
	}
}

func TestSettings(t *testing.T) {
	s := open(t, t.TempDir())
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "user_version": fmt.Sprint(len(migrations))} {
		var got string
		check(s.db.QueryRow("PRAGMA " + pragma).Scan(&got))
		if got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(s.db.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)+1)))
	wantError(t, update(s, func(*Tx) error { return nil }), "upgrade airlock")
	check(s.Close())
	check(os.Remove(filepath.Join(dir, ".gitignore")))
	before, files := must(os.ReadFile(filepath.Join(dir, "store.db"))), len(must(os.ReadDir(dir)))

	_, err := Open(t.Context(), dir)
	wantError(t, err, "upgrade airlock")
	if !bytes.Equal(before, must(os.ReadFile(filepath.Join(dir, "store.db")))) || files != len(must(os.ReadDir(dir))) {
		t.Error("the store was changed")
	}
}

func TestMigrationIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	add(open(t, dir), "t", gate.Live, "one")
	released := migrations
	t.Cleanup(func() { migrations = released })
	const next = "ALTER TABLE versions ADD COLUMN of_a_later_format TEXT NOT NULL DEFAULT '';"

	migrations = slices.Concat(released, []string{next + " nonsense;"})
	_, err := Open(t.Context(), dir)
	wantError(t, err, "upgrading to format")

	migrations[len(released)] = next // fails if the column was left behind
	wantVerified(t, open(t, dir))
}

func TestNotADatabase(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "store.db"), bytes.Repeat([]byte("junk"), 500), 0o600))
	_, err := Open(t.Context(), dir)
	wantError(t, err, dir)
}

func TestExactlyOneLiveVersion(t *testing.T) {
	s := open(t, t.TempDir())
	first, second := add(s, "t", gate.Live, "one"), add(s, "t", gate.Review, "two")
	add(s, "other", gate.Live, "one")
	revision := must(s.Revision(t.Context()))

	second.State, first.State = gate.Live, gate.Retired
	wantError(t, update(s, func(tx *Tx) error { return tx.Save(second, by("approve")) }), "UNIQUE")
	wantError(t, update(s, func(tx *Tx) error { return tx.Save(first, by("retire")) }), "FOREIGN KEY")
	if got := must(s.Revision(t.Context())); got != revision {
		t.Errorf("refused moves took the revision from %d to %d", revision, got)
	}

	check(update(s, func(tx *Tx) error { return promote(tx, second) }))
	if live := get(s, func(tx *Tx) (Version, error) { return tx.Live("t") }); live.ID != "v2" || live.Previous != "v1" {
		t.Errorf("live is %+v", live)
	}
	if must(s.Revision(t.Context())) <= revision {
		t.Error("a promotion left the revision as it was")
	}
	log := get(s, func(tx *Tx) ([]Entry, error) { return tx.Log("t") })
	if last := log[len(log)-1]; len(log) != 4 || last.Act != by("approve") || last.From != gate.Review || last.To != gate.Live {
		t.Errorf("the log is %+v", log)
	}
	wantVerified(t, s)
}

func TestTextStaysText(t *testing.T) {
	s := open(t, t.TempDir())
	const odd = "'); DROP TABLE log; --\x00\xff\x1b[2J"
	v := Version{Tool: "t", State: gate.Live, Reasons: []gate.Reason{{Message: odd}}}
	check(update(s, func(tx *Tx) error { return tx.Add(&v, Act{Time: time.Now(), Actor: odd, Reason: odd}) }))
	if got := get(s, func(tx *Tx) ([]Entry, error) { return tx.History(v.ID) }); got[0].Reason != odd {
		t.Errorf("the reason came back as %q", got[0].Reason)
	}
	if _, err := Get(t.Context(), s, func(tx *Tx) (Version, error) { return tx.Version(odd) }); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
	wantVerified(t, s)
}

func TestBlobs(t *testing.T) {
	s := open(t, t.TempDir())
	other := must(s.Put([]byte("other")))
	for name, damage := range map[string]func(path string) error{
		"removed":   os.Remove,
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, 12) },
		"swapped":   func(path string) error { return os.WriteFile(path, must(os.ReadFile(s.blobPath(other))), 0o600) },
	} {
		data := bytes.Repeat([]byte(name), 1000)
		hash := must(s.Put(data))
		if size := must(os.Stat(s.blobPath(hash))).Size(); size > 200 {
			t.Errorf("%s: takes %d bytes", name, size)
		}
		check(damage(s.blobPath(hash)))
		if _, err := s.Blob(hash); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), s.blobPath(hash)) {
			t.Errorf("%s: got %v", name, err)
		}
		if !bytes.Equal(must(s.Blob(must(s.Put(data)))), data) {
			t.Errorf("%s: not repaired", name)
		}
	}
	if got := must(s.Blob(must(s.Put(nil)))); len(got) != 0 {
		t.Errorf("the empty blob is %q", got)
	}
	_, err := s.Blob("../store.db")
	wantError(t, err, "not the name of a blob")
}

func TestLedger(t *testing.T) {
	s := open(t, t.TempDir())
	a, b := add(s, "t", gate.Evaluating, "a"), add(s, "t", gate.Evaluating, "b")
	begin := func(v Version) (attempt Attempt) {
		check(update(s, func(tx *Tx) (err error) {
			foreseen := must(tx.LedgerFor(v, "basis"))
			if attempt, err = tx.Begin(v, "basis", "", by("attempt")); attempt.Ledger != foreseen {
				t.Errorf("attempt %d is on %v, but LedgerFor said %v", attempt.Number, attempt.Ledger, foreseen)
			}
			return err
		}))
		return attempt
	}
	finish := func(attempt Attempt, passed bool) error {
		return update(s, func(tx *Tx) error { return tx.Finish(attempt, passed, by("attempt")) })
	}
	wantLedger := func(want gate.Ledger) {
		t.Helper()
		if got := get(s, func(tx *Tx) (gate.Ledger, error) { return tx.Ledger("t") }); got != want {
			t.Fatalf("the ledger is %+v, want %+v", got, want)
		}
	}
	var fresh gate.Ledger
	wantLedger(fresh)

	first := begin(a)
	wantLedger(fresh.Fail())
	if again := begin(a); again != first {
		t.Fatalf("resuming gave %+v, want %+v", again, first)
	}
	wantLedger(fresh.Fail())

	check(finish(begin(b), false))
	wantError(t, finish(first, true), "another has begun")
	check(finish(begin(a), true))
	wantLedger(fresh.Fail().Fail().Pass())

	_, err := s.db.Exec("DELETE FROM attempts")
	wantError(t, err, "nothing resets a ledger")
	wantVerified(t, s)
}

func TestLockWaitCanBeCancelled(t *testing.T) {
	s := open(t, t.TempDir())
	unlock := must(s.Lock(t.Context(), "t"))
	must(s.Lock(t.Context(), "T"))()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := s.Lock(ctx, "t"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	unlock()
	must(s.Lock(t.Context(), "t"))() // the abandoned wait must not keep it
}

func TestTraffic(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	pair := Pair{Live: add(s, "t", gate.Live, "one").ID, Candidate: add(s, "t", gate.Shadow, "two").ID}
	batch := gate.Traffic{Calls: 10, LiveErrors: 1, CandidateErrors: 2, LiveInvalid: 3, CandidateInvalid: 4, Disagreements: 5}
	long := Example{Input: "x" + strings.Repeat("é", maxExcerpt), Live: "a", Candidate: "b\xff"}
	for i := range 2 {
		check(update(s, func(tx *Tx) error {
			return tx.AddTraffic(pair, noon.Add(time.Duration(i)*time.Minute), batch, []Example{long, long, long})
		}))
	}
	check(s.Close())

	s = open(t, dir)
	traffic := func(tx *Tx) (gate.Traffic, error) { return tx.Traffic(pair, noon.Add(time.Hour)) }
	examples := func(tx *Tx) ([]Example, error) { return tx.Examples(pair) }
	want := gate.Traffic{Calls: 20, LiveErrors: 2, CandidateErrors: 4, LiveInvalid: 6, CandidateInvalid: 8, Disagreements: 10, Elapsed: time.Hour}
	if got := get(s, traffic); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	kept := get(s, examples)
	if len(kept) != MaxExamples || !strings.HasSuffix(kept[0].Input, "é…") || kept[0].Candidate != "b\uFFFD" {
		t.Errorf("kept %d examples, the first %.40q", len(kept), kept[0])
	}
	check(update(s, func(tx *Tx) error { return tx.ForgetTraffic(pair) }))
	if get(s, traffic) != (gate.Traffic{}) || len(get(s, examples)) != 0 {
		t.Error("traffic was not forgotten")
	}
}
