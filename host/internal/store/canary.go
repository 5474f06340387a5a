package store

import (
	"time"

	"github.com/airlock/airlock/host/internal/gate"
)

// Canary is a version's latest stay as a canary.
type Canary struct {
	Against string `json:"against"` // the live version
	gate.Rates
}

// StartCanary opens a candidate's window at now, in place of any earlier one.
func (tx *Tx) StartCanary(p Pair, now time.Time) error {
	if err := tx.exec(`DELETE FROM canaries WHERE candidate = $1`, p.Candidate); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO canaries (candidate, live, since) VALUES ($1, $2, $3)`, p.Candidate, p.Live, timeText(now))
}

// AddRates adds to a canary's counts, if it was started against that live version.
// r.Elapsed is not used.
func (tx *Tx) AddRates(p Pair, r gate.Rates) error {
	return tx.exec(`UPDATE canaries SET
			live_calls = live_calls + $3, live_errors = live_errors + $4, live_invalid = live_invalid + $5,
			candidate_calls = candidate_calls + $6, candidate_errors = candidate_errors + $7, candidate_invalid = candidate_invalid + $8
		WHERE candidate = $1 AND live = $2`,
		p.Candidate, p.Live, r.Live.Calls, r.Live.Errors, r.Live.Invalid, r.Candidate.Calls, r.Candidate.Errors, r.Candidate.Invalid)
}

// Canary returns a version's counts, with the time from their start to now, or
// ErrNotFound if it has never been a canary.
func (tx *Tx) Canary(candidate string, now time.Time) (Canary, error) {
	var since time.Time
	c, err := one(tx, func(c *Canary) []any {
		return []any{
			&c.Against, timeColumn{&since}, &c.Live.Calls, &c.Live.Errors, &c.Live.Invalid,
			&c.Candidate.Calls, &c.Candidate.Errors, &c.Candidate.Invalid,
		}
	}, `SELECT live, since, live_calls, live_errors, live_invalid, candidate_calls, candidate_errors, candidate_invalid
		FROM canaries WHERE candidate = $1`, candidate)
	c.Elapsed = max(now.Sub(since), 0)
	return c, err
}
