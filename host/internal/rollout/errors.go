package rollout

import (
	"errors"
	"fmt"

	"github.com/airlock/airlock/host/internal/store"
)

// ErrChanged matches the error of a decision that was made on something which no longer
// holds. The decision has had no effect.
var ErrChanged = errors.New("it has changed")

// kindError matches a kind of error without adding to the words.
type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.kind, e.error} }

func changedf(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ErrChanged}
}

// missingf words an error that matches store.ErrNotFound.
func missingf(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), store.ErrNotFound}
}
