package store

import (
	"context"
	_ "embed" // for the migrations
	"fmt"
)

//go:embed migrations/001.sql
var format1 string

//go:embed migrations/002.sql
var format2 string

//go:embed migrations/003.sql
var format3 string

// migrations[n] takes a store from format n to n+1. A released one never changes.
var migrations = []string{format1, format2, format3}

const formatQuery = `PRAGMA user_version`

// migrate brings the database to the newest format. It writes nothing to one
// that is there already, or past it.
func (s *Store) migrate(ctx context.Context) error {
	var format int
	if err := s.db.QueryRowContext(ctx, formatQuery).Scan(&format); err != nil {
		return err
	}
	if format >= len(migrations) {
		return CheckFormat(format)
	}

	// Of two processes that turn WAL on at once, SQLite fails one without waiting.
	unlock, err := s.lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.Update(ctx, (*Tx).migrate)
}

func (tx *Tx) migrate() error {
	format, err := tx.format()
	if err != nil {
		return err
	}
	for n := format; n < len(migrations); n++ {
		if err := tx.exec(fmt.Sprintf("%s\n%s = %d", migrations[n], formatQuery, n+1)); err != nil {
			return fmt.Errorf("upgrading to format %d: %w", n+1, err)
		}
	}
	return nil
}

// format returns the store's format, if this release can use it.
func (tx *Tx) format() (int, error) {
	var format int
	if err := tx.row(formatQuery).Scan(&format); err != nil {
		return 0, err
	}
	return format, CheckFormat(format)
}
