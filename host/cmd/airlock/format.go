package main

import (
	"fmt"
	"time"

	"github.com/airlock/airlock/host/internal/term"
)

// Short names for what nearly every command prints.
var (
	count    = term.Count
	grouped  = term.Grouped
	size     = term.Size
	duration = term.Duration
)

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// change shows how far a score moved.
func change(from, to float64) term.Styled {
	switch text := fmt.Sprintf("%+.3f", to-from); {
	case text[1:] == "0.000":
		return term.Dim.Of(text[1:])
	case to < from:
		return term.Red.Of(text)
	default:
		return term.Green.Of(text)
	}
}
