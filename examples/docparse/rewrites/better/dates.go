package main

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	clearFormats = []string{
		"2006-01-02", "2006/01/02", "2.1.2006", "2-Jan-2006",
		"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
	}
	monthFirstFormats = slices.Concat(clearFormats, []string{"1/2/2006", "1/2/06", "2/1/2006"})
	dayFirstFormats   = slices.Concat(clearFormats, []string{"2/1/2006", "2/1/06", "1/2/2006"})
)

// parseDate reads the date that words starts with. monthFirst settles a date
// such as 03/04/2025, which can be read both ways.
func parseDate(words []string, monthFirst bool) time.Time {
	formats := dayFirstFormats
	if monthFirst {
		formats = monthFirstFormats
	}
	for _, format := range formats {
		n := min(1+strings.Count(format, " "), len(words))
		if t, err := time.Parse(format, strings.TrimRight(strings.Join(words[:n], " "), ".,")); err == nil {
			return t
		}
	}
	return time.Time{}
}

func formatDate(t time.Time) string {
	if t.IsZero() || t.Year() > 9999 {
		return ""
	}
	return t.Format(time.DateOnly)
}

// parseDays reads payment terms such as "Net 30".
func parseDays(words []string) int {
	for _, w := range words {
		if days, err := strconv.ParseUint(w, 10, 8); err == nil {
			return int(days)
		}
	}
	return 0
}
