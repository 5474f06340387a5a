package store

import (
	"strings"
	"testing"
)

func enqueue(s *Store, subject string) (added bool) {
	hash := must(s.Put([]byte(subject)))
	check(update(s, func(tx *Tx) (err error) {
		added, err = tx.Enqueue(Item{Kind: "critique", Tool: "t", Created: noon, Content: hash, Subject: hash})
		return err
	}))
	return added
}

func TestQueue(t *testing.T) {
	s := open(t, t.TempDir())
	if !enqueue(s, "a") || !enqueue(s, "b") || enqueue(s, "a") {
		t.Fatal("each question must be queued exactly once")
	}
	answer := must(s.Put([]byte("yes")))
	check(update(s, func(tx *Tx) error { return tx.Answer("q1", answer, by("answer")) }))
	waiting := get(s, func(tx *Tx) ([]Item, error) { return tx.Items("t", false) })
	if len(waiting) != 1 || waiting[0].ID != "q2" || enqueue(s, "a") || !must(s.Verify(t.Context(), "")).OK {
		t.Errorf("after an answer, %+v wait", waiting)
	}

	must(s.db.Exec(`UPDATE queue SET answer = subject`))
	got := strings.Join(must(s.Verify(t.Context(), "")).Problems, "\n")
	if want := "answered item q1 differs from the log in its answer\nanswered item q2 is in the store, but not in the log"; got != want {
		t.Errorf("forged answers gave %q", got)
	}
}
