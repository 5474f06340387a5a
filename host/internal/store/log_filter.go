package store

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// LogFilter picks entries of the log. A field that is zero picks all.
type LogFilter struct {
	Tool, Version, Actor, Action string
	// Since is the first instant that counts, and Until the first that does not.
	Since, Until time.Time
	// Before picks the entries with a lower Seq.
	Before int64
	// Limit keeps only the latest so many.
	Limit int
}

// where names only the columns that are asked about, so that their indexes are used.
func (f LogFilter) where(after int64) (string, []any) {
	conditions, args := []string{"seq > $1"}, []any{after}
	add := func(asked bool, condition string, arg any) {
		if asked {
			args = append(args, arg)
			conditions = append(conditions, fmt.Sprintf("%s $%d", condition, len(args)))
		}
	}
	add(f.Tool != "", "tool =", f.Tool)
	add(f.Version != "", "version =", f.Version)
	add(f.Actor != "", "actor =", f.Actor)
	add(f.Action != "", "action =", f.Action)
	add(!f.Since.IsZero(), "time >=", timeText(f.Since))
	add(!f.Until.IsZero(), "time <", timeText(f.Until))
	add(f.Before > 0, "seq <", f.Before)
	return " FROM log WHERE " + strings.Join(conditions, " AND "), args
}

// Entries returns those that f picks, oldest first.
func (tx *Tx) Entries(f LogFilter) ([]Entry, error) {
	where, args := f.where(0)
	query := `SELECT ` + entryColumns + where + ` ORDER BY seq DESC`
	if f.Limit > 0 {
		query += fmt.Sprintf(" LIMIT %d", f.Limit)
	}
	entries, err := all(tx, (*Entry).columns, query, args...)
	slices.Reverse(entries)
	return entries, err
}
