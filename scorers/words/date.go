package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Day is a date, as days since 1970.
type Day int

// An Order says how to read a date such as 03/04/2025. The zero Order reads
// none such.
type Order string

// The two orders.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// UnmarshalText lets a config hold an order.
func (o *Order) UnmarshalText(text []byte) error {
	if *o = Order(text); *o != DayFirst && *o != MonthFirst {
		return fmt.Errorf("date_order is %.20q: use dmy or mdy", text)
	}
	return nil
}

// maxDate is the length past which text is not one date.
const maxDate = 64

// ParseDate reads text that is one date: 2025-03-04, with any time of day left
// out, 2025/3/4, 2025年3月4日, 4 March 2025, Mar 4th, 2025, and the like.
func ParseDate(text string, order Order) (Day, bool) {
	if len(text) > maxDate {
		return 0, false
	}
	parts := dateParts(withoutTime(text))
	if len(parts) != 3 {
		return 0, false
	}
	return dateOf(parts, order)
}

func withoutTime(text string) string {
	const date = len("2006-01-02")
	if len(text) > date+3 && (text[date] == 'T' || text[date] == ' ') && text[date+3] == ':' &&
		strings.Trim(text[date+1:], "0123456789:.+-Z") == "" {
		return text[:date]
	}
	return text
}

// Dates lists every reading of the dates in text.
func Dates(text string) (found []Day) {
	for parts := dateParts(text); len(parts) >= 3; parts = parts[1:] {
		for _, order := range []Order{DayFirst, MonthFirst} {
			if day, ok := dateOf(parts, order); ok {
				found = append(found, day)
			}
		}
	}
	return found
}

var fillers = []string{"st", "nd", "rd", "th", "of", "年", "月", "日"}

// dateParts splits text into runs of digits and runs of letters.
func dateParts(text string) (parts []string) {
	for word := range All(strings.Map(func(r rune) rune {
		if r == '.' || r == ',' {
			return ' '
		}
		return r
	}, strings.ToLower(text))) {
		for word != "" {
			end := strings.IndexFunc(word, func(r rune) bool { return isDigit(r) != isDigit(rune(word[0])) })
			if end < 0 {
				end = len(word)
			}
			if !slices.Contains(fillers, word[:end]) {
				parts = append(parts, word[:end])
			}
			word = word[end:]
		}
	}
	return parts
}

// dateOf reads the first three parts.
func dateOf(parts []string, order Order) (Day, bool) {
	a, b, c := parts[0], parts[1], parts[2]
	switch {
	case len(a) == 4 && isDigit(rune(a[0])):
		return date(a, b, c)
	case len(c) != 4:
		return 0, false
	case monthNamed(a) > 0:
		return date(c, a, b)
	case monthNamed(b) > 0 || order == DayFirst:
		return date(c, b, a)
	case order == MonthFirst:
		return date(c, a, b)
	}
	return 0, false
}

func date(year, month, day string) (Day, bool) {
	y, _ := strconv.Atoi(year) // 0, for what is no number, is no year, month or day
	m, _ := strconv.Atoi(month)
	d, _ := strconv.Atoi(day)
	m = max(m, monthNamed(month))
	t := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return Day(t.Unix() / (24 * 60 * 60)), y > 0 && int(t.Month()) == m && t.Day() == d
}

var months = strings.Fields("january february march april may june july august september october november december")

// monthNamed takes an English name, or three or more of its first letters.
func monthNamed(word string) int {
	return 1 + slices.IndexFunc(months, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
}
