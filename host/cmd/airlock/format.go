package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/airlock/airlock/host/internal/term"
)

// count gives "1 case" or "2 cases".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return grouped(int64(n)) + " " + noun + "s"
}

// grouped writes 1234567 as "1,234,567".
func grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.0f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// duration keeps three digits.
func duration(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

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
