package store

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/gate"
)

// history makes a store of seven entries, in which v2 passed and replaced v1.
func history(t *testing.T) *Store {
	s := open(t, t.TempDir())
	add(s, "t", gate.Live, "one")
	v := add(s, "t", gate.Evaluating, "two")
	v.State = gate.Review
	v.Judgement = Judgement{Basis: "basis", Evidence: must(s.Put([]byte("dev"))), Hidden: must(s.Put([]byte("hidden")))}
	check(update(s, func(tx *Tx) error {
		attempt := must(tx.Begin(v, v.Basis, "", by("attempt")))
		return errors.Join(tx.Finish(attempt, true, by("attempt")), tx.Remember(v, v.Judgement, by("judge")), promote(tx, v))
	}))
	return s
}

func tamper(s *Store, statements string) {
	must(s.db.Exec(`PRAGMA foreign_keys = off; DROP TRIGGER log_no_update; DROP TRIGGER log_no_delete; DROP TRIGGER attempts_no_delete;` + statements))
}

func wantProblem(t *testing.T, s *Store, kept Hash, text string) {
	t.Helper()
	if v := must(s.Verify(t.Context(), kept)); v.OK || !strings.Contains(strings.Join(v.Problems, "\n"), text) {
		t.Errorf("found %q, want %q", v.Problems, text)
	}
}

func TestLogIsAppendOnly(t *testing.T) {
	s := history(t)
	for _, statement := range []string{`UPDATE log SET actor = 'eve'`, `DELETE FROM log`, `INSERT OR REPLACE INTO log SELECT * FROM log WHERE seq = 7`} {
		_, err := s.db.Exec(statement)
		wantError(t, err, "append-only")
	}
}

func TestVerifyFinds(t *testing.T) {
	for _, c := range []struct{ change, want string }{
		{`UPDATE log SET actor = 'eve' WHERE seq = 3`, "entry 3 does not match"},
		{`UPDATE log SET time = '2020' || substr(time, 5) WHERE seq = 7`, "entry 7 does not match"},
		{`UPDATE log SET time = 'noon' WHERE seq = 7`, "cannot be read"},
		{`UPDATE log SET actor = 'adap', action = 'ropose' WHERE seq = 1`, "entry 1 does not match"},
		{`UPDATE log SET record = '{' WHERE seq = 2`, "entry 2 cannot be read"},
		{`DELETE FROM log WHERE seq = 1`, "no entry 1"},
		{`DELETE FROM log WHERE seq = 3; UPDATE log SET seq = seq - 1 WHERE seq > 3`, "entry 3 does not match"},
		{`UPDATE log SET seq = 0 WHERE seq = 3; UPDATE log SET seq = 3 WHERE seq = 4; UPDATE log SET seq = 4 WHERE seq = 0`, "entry 3 does not match"},
		{`DELETE FROM log WHERE seq = 7`, "its end was changed"},
		{`DELETE FROM log`, "its end was changed"},
		{`DELETE FROM log_head`, "cannot be read"},
		{`DELETE FROM log WHERE seq > 5; UPDATE log_head SET seq = 5, hash = (SELECT hash FROM log WHERE seq = 5)`, "version v1 differs from the log in its state"},
		{`UPDATE versions SET state = 'review' WHERE id = 'v1'`, "v1 differs from the log in its state"},
		{`UPDATE versions SET source = module, module = source WHERE id = 'v2'`, "v2 differs from the log in its module, source"},
		{`UPDATE versions SET contract = source, evidence = '', hidden = source WHERE id = 'v2'`, "in its contract, evidence, hidden"},
		{`UPDATE versions SET id = 'v9' WHERE id = 'v1'`, "v9 is in the store, but not in the log"},
		{`DELETE FROM versions WHERE id = 'v1'`, "v1 is in the log, but was removed"},
		{`DELETE FROM attempts`, "attempt 1 of t is in the log, but was removed"},
		{`UPDATE attempts SET wealth = 1`, "attempt 1 of t differs from the log in its wealth"},
		{`UPDATE verdicts SET evidence = hidden`, "verdict basis differs from the log in its evidence"},
		{`UPDATE versions SET reasons = '[{"code": "better"}]' WHERE id = 'v2'`, "in its reasons"},
	} {
		t.Run(c.want, func(t *testing.T) {
			s := history(t)
			tamper(s, c.change)
			wantProblem(t, s, "", c.want)
		})
	}
}

func TestVerifyReadsBlobs(t *testing.T) {
	s := history(t)
	check(os.Remove(s.blobPath(HashOf([]byte("module of one")))))
	wantProblem(t, s, "", "the module of version v1")
}

func TestOnlyAKeptHeadShowsARewrite(t *testing.T) {
	s := history(t)
	kept := wantVerified(t, s).Head
	add(s, "t", gate.Evaluating, "three")
	if v := must(s.Verify(t.Context(), kept)); !v.OK || v.Head == kept || v.Entries != 8 {
		t.Fatalf("after an honest entry: %+v", v)
	}

	tamper(s, `UPDATE log SET actor = 'eve' WHERE seq = 7`)
	var hash Hash
	for _, e := range get(s, func(tx *Tx) ([]Entry, error) { return tx.Log("") }) {
		hash = e.chain(hash)
		must(s.db.Exec(`UPDATE log SET hash = $1 WHERE seq = $2`, hash, e.Seq))
	}
	must(s.db.Exec(`UPDATE log_head SET hash = $1`, hash))
	wantVerified(t, s)
	wantProblem(t, s, kept, "rewritten or cut short")
}

// Every log ever written depends on this recipe, which docs/store.md spells out.
func TestChainRecipe(t *testing.T) {
	e := Entry{Seq: 2, Act: by("approve"), Tool: "t", Version: "v2", From: gate.Review, To: gate.Live, record: "{}"}
	want := HashOf([]byte("2:ab,1:2,30:2026-03-01T12:00:00.000000000Z,3:ada,7:approve,6:a test,1:t,2:v2,6:review,4:live,2:{},"))
	if got := e.chain("ab"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRecall(t *testing.T) {
	check(history(t).View(t.Context(), func(tx *Tx) error {
		if j, ok, err := tx.Recall("basis"); !ok || j != must(tx.Version("v2")).Judgement {
			t.Errorf("got %+v, %v, %v", j, ok, err)
		}
		_, ok, err := tx.Recall("another")
		if ok {
			t.Error("recalled a verdict for another basis")
		}
		return err
	}))
}
