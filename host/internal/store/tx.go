package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"
)

// Tx is a transaction. It is valid until the function it was given to returns.
type Tx struct {
	ctx context.Context
	sql *sql.Tx
}

// View runs read on one consistent state of the store. It blocks no writer.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	return s.explain(s.transact(ctx, &sql.TxOptions{ReadOnly: true}, read))
}

// Update runs write as the only writer, and commits durably unless it fails.
// Every other writer waits meanwhile, so run no plugin inside it.
func (s *Store) Update(ctx context.Context, write func(*Tx) error) error {
	return s.explain(s.transact(ctx, nil, func(tx *Tx) error {
		// A newer release may have upgraded the store since it was opened.
		if _, err := tx.format(); err != nil {
			return err
		}
		return write(tx)
	}))
}

// Get is View for a function that returns a value.
func Get[T any](ctx context.Context, s *Store, read func(*Tx) (T, error)) (value T, err error) {
	err = s.View(ctx, func(tx *Tx) error {
		value, err = read(tx)
		return err
	})
	return value, err
}

func (s *Store) transact(ctx context.Context, opts *sql.TxOptions, f func(*Tx) error) error {
	tx, err := s.db.BeginTx(ctx, opts)
	if err != nil {
		return fmt.Errorf("the store in %s: %w", s.dir, err)
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to do after a commit, and nothing to add to an error
	if err := f(&Tx{ctx: ctx, sql: tx}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("the store in %s: %w", s.dir, err)
	}
	return nil
}

// ChangedTools returns those of some tools that may have changed since a Revision. An
// entry about no tool, such as a restore's, may mean any.
func (tx *Tx) ChangedTools(since int64, tools []string) ([]string, error) {
	named, err := all(tx, func(tool *string) []any { return []any{tool} }, `SELECT DISTINCT tool FROM log WHERE seq > $1`, since)
	if slices.Contains(named, "") {
		return tools, nil
	}
	return slices.DeleteFunc(named, func(tool string) bool { return !slices.Contains(tools, tool) }), err
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, query, args...)
	return err
}

func (tx *Tx) row(query string, args ...any) *sql.Row {
	return tx.sql.QueryRowContext(tx.ctx, query, args...)
}

// all reads every row of a query into a T, whose columns gives what to scan into.
func all[T any](tx *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.sql.QueryContext(tx.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		var value T
		if err := rows.Scan(columns(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// one is all for a query that finds a single row, or else ErrNotFound.
func one[T any](tx *Tx, columns func(*T) []any, query string, args ...any) (value T, err error) {
	values, err := all(tx, columns, query, args...)
	if err != nil {
		return value, err
	}
	if len(values) == 0 {
		return value, ErrNotFound
	}
	return values[0], nil
}

// timeLayout has a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000000000Z"

func timeText(t time.Time) string { return t.UTC().Format(timeLayout) }

// timeColumn scans what timeText wrote.
type timeColumn struct{ into *time.Time }

func (c timeColumn) Scan(column any) (err error) {
	text, _ := column.(string)
	*c.into, err = time.Parse(timeLayout, text)
	return err
}
