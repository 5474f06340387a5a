package store

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
)

// Glance is Get on a store that is not open, for hints such as a shell's completions. It
// creates no file, upgrades nothing and hardly waits. So read may fail on an older
// format, or if another process opens the store meanwhile.
func Glance[T any](ctx context.Context, dir string, read func(*Tx) (T, error)) (value T, err error) {
	s := new(Store)
	if s.dir, err = filepath.Abs(dir); err != nil {
		return value, err
	}
	settings := url.Values{"mode": {"ro"}, "_busy_timeout": {"200"}}
	if _, err := os.Stat(s.database() + "-wal"); err != nil {
		settings.Set("immutable", "1") // or SQLite would make that file, and leave it
	}
	if s.db, err = sql.Open("sqlite", address(s.database(), settings)); err != nil {
		return value, err
	}
	defer s.db.Close()
	return Get(ctx, s, func(tx *Tx) (T, error) {
		if _, err := tx.format(); err != nil {
			return value, err
		}
		return read(tx)
	})
}
