package store

import (
	"errors"

	"modernc.org/sqlite"
)

// IsFault reports whether an error is the store's own, and not about what was asked of it.
func IsFault(err error) bool {
	_, database := errors.AsType[*sqlite.Error](err)
	return database || errors.Is(err, ErrDamaged) || errors.Is(err, ErrFull)
}
