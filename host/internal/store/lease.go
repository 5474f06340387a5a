package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Lease takes the right to run a project's background jobs, which one holder has at a
// time. It does not wait: release is nil if another has it. The system frees it when
// its holder dies, so it needs no renewal and trusts no clock.
//
// It is a transaction on an empty database: a file lock that can be tried without
// waiting, and works alike on every system.
func (s *Store) Lease() (release func(), err error) {
	dir := filepath.Join(s.dir, "locks")
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	db, err := sql.Open("sqlite", address(filepath.Join(dir, "lease"), url.Values{"_pragma": {"journal_mode(off)"}, "_txlock": {"immediate"}}))
	if err != nil {
		return nil, err
	}
	held, err := db.BeginTx(context.Background(), nil)
	if err == nil {
		return func() { _ = errors.Join(held.Rollback(), db.Close()) }, nil // nothing was written
	}
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok && refusal.Code()&0xff == sqlite3.SQLITE_BUSY {
		err = nil
	}
	return nil, errors.Join(err, db.Close())
}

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
