// Package edit applies the changes that a model wrote in a reply.
package edit

import (
	"errors"

	"github.com/airlock/airlock/host/internal/source"
)

// ErrNoEdit is the error for a reply that has no edit in it.
var ErrNoEdit = errors.New("the reply has no edit")

// Guide tells a model how to write its edits.
const Guide = "Write each changed file whole, in a fenced block under its name."

// Apply returns base with the reply's edits made.
func Apply(base source.Files, reply string) (source.Files, error) { return nil, ErrNoEdit }

// Prose returns the reply without its edits.
func Prose(reply string) string { return reply }
