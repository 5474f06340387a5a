package term

import (
	"fmt"
	"strconv"
	"time"
)

// Count gives "1 case" or "2 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Grouped(int64(n)) + " " + noun + "s"
}

// Grouped writes 1234567 as "1,234,567".
func Grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Size writes 2048 as "2 KiB".
func Size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.0f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// Duration keeps three digits.
func Duration(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// Millis is Duration for a number of milliseconds.
func Millis(ms float64) string { return Duration(time.Duration(ms * float64(time.Millisecond))) }

// Dollars writes cents, or two digits of a sum under ten of them: "$0.00042".
func Dollars(usd float64) string {
	decimals := 2
	for scaled := usd * 100; usd > 0 && scaled < 10 && decimals < 9; scaled *= 10 {
		decimals++
	}
	return fmt.Sprintf("$%.*f", decimals, usd)
}
