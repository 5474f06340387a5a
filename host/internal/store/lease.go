package store

import (
	"database/sql"
	"errors"
	"time"
)

// Lease takes the right to run a project's background jobs, which one holder has at a
// time. It does not wait: release is nil if another has it. The system frees it when
// its holder dies, so it needs no renewal and trusts no clock.
func (s *Store) Lease() (release func(), err error) { return s.lease("lease") }

// Ran returns when a background job last ran, or zero if it has not.
func (tx *Tx) Ran(job string) (t time.Time, err error) {
	if err := tx.row(`SELECT time FROM jobs WHERE name = $1`, job).Scan(timeColumn{&t}); !errors.Is(err, sql.ErrNoRows) {
		return t, err
	}
	return time.Time{}, nil
}

// SetRan notes when a background job ran.
func (tx *Tx) SetRan(job string, t time.Time) error {
	return tx.exec(`INSERT INTO jobs (name, time) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET time = $2`, job, timeText(t))
}
