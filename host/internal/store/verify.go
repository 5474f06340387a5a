package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Verification is the result of checking a store against its log.
type Verification struct {
	OK      bool  `json:"ok"`
	Entries int64 `json:"entries"`
	// Head is the hash of the last entry. Whoever can write to the store can
	// also rewrite the whole chain; only a head kept elsewhere shows that.
	Head     Hash     `json:"head"`
	Problems []string `json:"problems"`
}

// Verify checks the log's chain, that versions, ledgers, verdicts, answers, tokens
// and alarms are as the log last saw them, and that their blobs are intact. If kept is
// not empty, it is a head from an earlier Verify, and the chain must still hold it.
// What it finds is in the result; an error means that it could not look.
func (s *Store) Verify(ctx context.Context, kept Hash) (Verification, error) {
	a := newAudit()
	err := s.View(ctx, func(tx *Tx) error {
		if err := errors.Join(a.checkChain(tx, kept), a.checkRows(tx)); err != nil {
			a.problem("the database cannot be read: %v", err)
		}
		return ctx.Err()
	})
	if err != nil {
		return Verification{}, err
	}
	for _, hash := range slices.Sorted(maps.Keys(a.blobs)) {
		if err := ctx.Err(); err != nil {
			return Verification{}, err
		}
		if _, err := s.Blob(hash); err != nil && !errors.Is(err, ErrFreed) {
			a.problem("%s: %v", a.blobs[hash], err)
		}
	}
	a.OK = len(a.Problems) == 0
	return a.Verification, nil
}

// audit holds what the log says that the rest of the store should be.
type audit struct {
	Verification
	rows  map[string]logged // the last copy of each, by its label
	blobs map[Hash]string   // what each blob is
}

func newAudit() *audit {
	return &audit{Verification: Verification{Problems: []string{}}, rows: map[string]logged{}, blobs: map[Hash]string{}}
}

func (a *audit) problem(format string, args ...any) {
	a.Problems = append(a.Problems, fmt.Sprintf(format, args...))
}

func (a *audit) checkChain(tx *Tx, kept Hash) error {
	entries, err := tx.Log("")
	if err != nil {
		return err
	}
	var last int64
	for _, e := range entries {
		switch {
		case e.Seq != last+1 && (e.Action != actionRestore || e.Hash != e.chain(a.Head)):
			a.problem("the log has no entry %d: entries were removed", last+1)
		case e.Hash != e.chain(a.Head):
			a.problem("entry %d does not match its hash: it was edited or moved", e.Seq)
		}
		a.replay(e)
		last, a.Head = e.Seq, e.Hash
	}
	a.Entries = int64(len(entries))
	if kept != "" && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Hash == kept }) {
		a.problem("no entry has the hash %q: the log was rewritten or cut short since that was its head", kept)
	}
	seq, hash, err := tx.head()
	if err == nil && (seq != last || hash != a.Head) {
		a.problem("the log ends at entry %d, not at its recorded head (entry %d): its end was changed", last, seq)
	}
	return err
}

func (a *audit) replay(e Entry) {
	var r record
	if err := json.Unmarshal([]byte(e.record), &r); err != nil {
		a.problem("entry %d cannot be read: %v", e.Seq, err)
	}
	if v := r.Version; v != nil {
		a.expect(*v, map[string]Hash{"source": v.Source, "module": v.Module, "contract": v.Contract, "request": v.Request})
	}
	if t := r.Attempt; t != nil {
		a.expect(*t, map[string]Hash{"groups": t.Groups})
	}
	if j := r.Verdict; j != nil {
		a.expect(*j, map[string]Hash{"evidence": j.Evidence, "hidden evidence": j.Hidden})
	}
	if i := r.Item; i != nil {
		if i.Expired { // what it had until then was removed
			maps.DeleteFunc(a.blobs, func(_ Hash, what string) bool { return strings.HasSuffix(what, " of "+i.label()) })
		}
		a.expect(*i, map[string]Hash{"subject": i.Subject, "answer": i.Answer})
	}
	if t := r.Token; t != nil {
		a.expect(*t, nil)
	} else {
		a.replayBareToken(e)
	}
	a.replayAlarm(e)
}

func (a *audit) expect(row logged, blobs map[string]Hash) {
	a.rows[row.label()] = row
	for part, hash := range blobs {
		if hash != "" {
			a.blobs[hash] = "the " + part + " of " + row.label()
		}
	}
}

// logged is a row of which the log keeps a copy.
type logged interface{ label() string }

func (v Version) label() string   { return "version " + v.ID }
func (t Attempt) label() string   { return fmt.Sprintf("attempt %d of %s", t.Number, t.Tool) }
func (j Judgement) label() string { return fmt.Sprintf("verdict %.12s", j.Basis) }
func (i Item) label() string      { return "answered item " + i.ID }

func (a *audit) checkRows(tx *Tx) error {
	versions, versionsErr := tx.Versions("")
	attempts, attemptsErr := tx.Attempts("")
	verdicts, verdictsErr := all(tx, (*Judgement).columns, `SELECT `+verdictColumns+` FROM verdicts ORDER BY basis`)
	answered, answeredErr := tx.Items("", true)
	tokens, tokensErr := tx.Tokens()
	alarms, alarmsErr := tx.Alarms("")
	if err := errors.Join(versionsErr, attemptsErr, verdictsErr, answeredErr, tokensErr, alarmsErr); err != nil {
		return err
	}
	for _, v := range versions {
		a.checkRow(v)
	}
	for _, t := range attempts {
		a.checkRow(t)
	}
	for _, j := range verdicts {
		a.checkRow(j)
	}
	for _, i := range answered {
		a.checkRow(i)
	}
	for _, t := range tokens {
		a.checkRow(a.asLogged(t))
	}
	for _, alarm := range alarms {
		a.checkRow(alarm.asLogged())
	}
	for _, label := range slices.Sorted(maps.Keys(a.rows)) {
		a.problem("%s is in the log, but was removed from the store", label)
	}
	return nil
}

// checkRow compares a row with the log's copy, and crosses that copy off.
func (a *audit) checkRow(stored logged) {
	label := stored.label()
	copied, ok := a.rows[label]
	delete(a.rows, label)
	if !ok {
		a.problem("%s is in the store, but not in the log", label)
		return
	}
	want, got := fields(copied), fields(stored)
	either := maps.Clone(want)
	maps.Copy(either, got)
	differing := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool { return reflect.DeepEqual(want[name], got[name]) })
	if len(differing) > 0 {
		a.problem("%s differs from the log in its %s", label, strings.Join(differing, ", "))
	}
}

// fields returns a row's values, by their JSON names.
func fields(row logged) map[string]any {
	values := map[string]any{}
	if data, err := json.Marshal(row); err == nil {
		_ = json.Unmarshal(data, &values) // a struct's JSON is always an object
	}
	return values
}
