package store

import (
	"errors"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/gate"
)

const (
	// MaxExamples is how many disagreements are kept for one Pair: the first.
	MaxExamples = 5
	maxExcerpt  = 4 << 10
)

// Pair names a candidate and the live version that it shadows. Counts made
// against one live version say nothing about another.
type Pair struct {
	Candidate, Live string
}

// Example is a call on which the two versions disagreed.
type Example struct {
	Input     string `json:"input"`
	Live      string `json:"live"` // its output, or its error
	Candidate string `json:"candidate"`
}

// Excerpt returns text that is valid UTF-8, cut and marked with "…" if it is over 4 KiB.
func Excerpt(text string) string {
	if len(text) > maxExcerpt {
		text = strings.ToValidUTF8(text[:maxExcerpt], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// AddTraffic adds to a pair's counts, and keeps excerpts of its first examples.
// The first addition, even of nothing, opens the pair's window at now.
// t.Elapsed is not used.
func (tx *Tx) AddTraffic(p Pair, now time.Time, t gate.Traffic, examples []Example) error {
	err := tx.exec(`INSERT INTO shadows (candidate, live, since, calls, live_errors, candidate_errors, live_invalid, candidate_invalid, disagreements)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (candidate, live) DO UPDATE SET
			calls = shadows.calls + $4,
			live_errors = shadows.live_errors + $5,
			candidate_errors = shadows.candidate_errors + $6,
			live_invalid = shadows.live_invalid + $7,
			candidate_invalid = shadows.candidate_invalid + $8,
			disagreements = shadows.disagreements + $9`,
		p.Candidate, p.Live, timeText(now), t.Calls, t.LiveErrors, t.CandidateErrors, t.LiveInvalid, t.CandidateInvalid, t.Disagreements)
	if err != nil || len(examples) == 0 {
		return err
	}
	return tx.addExamples(p, examples)
}

func (tx *Tx) addExamples(p Pair, examples []Example) error {
	var kept int
	if err := tx.row(`SELECT COUNT(*) FROM shadow_examples WHERE candidate = $1 AND live = $2`, p.Candidate, p.Live).Scan(&kept); err != nil {
		return err
	}
	for i := 0; i < len(examples) && kept+i < MaxExamples; i++ {
		e := examples[i]
		err := tx.exec(`INSERT INTO shadow_examples (candidate, live, number, input, live_output, candidate_output) VALUES ($1, $2, $3, $4, $5, $6)`,
			p.Candidate, p.Live, kept+i+1, Excerpt(e.Input), Excerpt(e.Live), Excerpt(e.Candidate))
		if err != nil {
			return err
		}
	}
	return nil
}

// Traffic returns a pair's counts, with the time from the opening of its window
// to now. It is zero for a pair whose window has not opened.
func (tx *Tx) Traffic(p Pair, now time.Time) (gate.Traffic, error) {
	var since time.Time
	t, err := one(tx, func(t *gate.Traffic) []any {
		return []any{timeColumn{&since}, &t.Calls, &t.LiveErrors, &t.CandidateErrors, &t.LiveInvalid, &t.CandidateInvalid, &t.Disagreements}
	}, `SELECT since, calls, live_errors, candidate_errors, live_invalid, candidate_invalid, disagreements
		FROM shadows WHERE candidate = $1 AND live = $2`, p.Candidate, p.Live)
	if errors.Is(err, ErrNotFound) {
		return gate.Traffic{}, nil
	}
	t.Elapsed = max(now.Sub(since), 0)
	return t, err
}

// Examples returns the disagreements kept for a pair.
func (tx *Tx) Examples(p Pair) ([]Example, error) {
	return all(tx, func(e *Example) []any { return []any{&e.Input, &e.Live, &e.Candidate} },
		`SELECT input, live_output, candidate_output FROM shadow_examples WHERE candidate = $1 AND live = $2 ORDER BY number`, p.Candidate, p.Live)
}

// ForgetTraffic drops a pair's counts and examples, so that its window starts over.
func (tx *Tx) ForgetTraffic(p Pair) error {
	return tx.exec(`DELETE FROM shadows WHERE candidate = $1 AND live = $2`, p.Candidate, p.Live)
}
