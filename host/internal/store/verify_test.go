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

// Format 2 logged tokens in words alone. Here t1 to t3 are such, and t4 and t5 are new.
func TestVerifyHoldsTokensAndAlarmsToTheLog(t *testing.T) {
	for change, want := range map[string][]string{
		`INSERT INTO tokens SELECT 't9', 9, name, role, 'mine', created, expires, FALSE FROM tokens WHERE id = 't1';
		DELETE FROM tokens WHERE id = 't2'; UPDATE tokens SET revoked = FALSE; UPDATE tokens SET hash = 'ours' WHERE id = 't4'`: {
			"token t9 is in the store, but not in the log", "token t2 is in the log, but was removed",
			"t3 differs from the log in its revoked", "t5 differs from the log in its revoked", "t4 differs from the log in its secret_hash",
		},
		`UPDATE tokens SET role = 'reviewer', expires = created`: {"t2 differs from the log in its role", "t4 differs from the log in its expires, role"},
		`DELETE FROM alarms WHERE tool = 'ask'; UPDATE alarms SET upstream = 'gone' WHERE upstream = 'lost';
		UPDATE alarms SET raised = '2020' || substr(raised, 5)`: {
			"the alarm no_description of ask is in the log, but was removed", "the alarm upstream gone: unreachable is in the store, but not in the log",
			"the alarm no_description of count differs from the log in its raised",
		},
	} {
		s := format2Store(t)
		check(update(s, func(tx *Tx) error {
			kept, revoked := Token{Name: "di", Role: "caller", Hash: "a"}, Token{Name: "ed", Role: "caller", Hash: "b"}
			for _, message := range []string{"it was: raised", "and has changed"} {
				_, _, err := tx.SetAlarms([]Alarm{{Upstream: "a: b", Code: "unreachable", Message: message}}, func(Alarm) bool { return false }, by(""))
				check(err)
			}
			return errors.Join(tx.AddToken(&kept, by("create_token")), tx.AddToken(&revoked, by("create_token")), tx.RevokeToken(&revoked, by("revoke_token")))
		}))
		wantVerified(t, s)
		tamper(s, change)
		for _, text := range want {
			wantProblem(t, s, "", text)
		}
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
