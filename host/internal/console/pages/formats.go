package pages

import (
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/term"
)

// How many bytes a page shows of what can be any length.
const (
	maxName    = 120      // of an ID, a tag or a path
	maxText    = 1000     // of a reason or a comment
	maxValue   = 4 << 10  // of an input or an output, among others
	maxSubject = 64 << 10 // of one that the page is about
)

// formats are the functions of the templates. Those pass all text that Airlock did not
// write through name, text, value or subject, which bound it.
func formats() template.FuncMap {
	return template.FuncMap{
		"name":     func(s any) string { return term.Cut(term.Escape(term.Cut(textOf(s), maxName+1)), maxName) },
		"text":     func(s any) string { return term.Cut(textOf(s), maxText) },
		"sentence": func(s string) string { return capital(term.Cut(s, maxText)) },
		"value":    func(s any) string { return laidOut(textOf(s), maxValue) },
		"subject":  func(s any) string { return laidOut(textOf(s), maxSubject) },
		"segment":  url.PathEscape,

		"score":    func(n float64) string { return fmt.Sprintf("%.3f", n) },
		"signed":   signed,
		"tone":     tone,
		"percent":  percent,
		"grouped":  func(n any) string { return term.Grouped(reflect.ValueOf(n).Int()) },
		"count":    func(n any, noun string) string { return term.Count(int(reflect.ValueOf(n).Int()), noun) },
		"size":     func(n int) string { return term.Size(int64(n)) },
		"duration": term.Duration,
		"dollars":  term.Dollars,
		"ago":      func(t time.Time) string { return ago(time.Since(t)) },
	}
}

// textOf takes a string or bytes of any type.
func textOf(s any) string {
	v := reflect.ValueOf(s)
	if v.Kind() == reflect.Slice {
		return string(v.Bytes())
	}
	return v.String()
}

// capital starts a message as a sentence, unless its first word is an ID or a path.
func capital(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// signed writes a change of score.
func signed(n float64) string {
	if tone(n) == "" {
		return "0.000"
	}
	return strings.Replace(fmt.Sprintf("%+.3f", n), "-", "−", 1)
}

// tone is the class that colours a change of score.
func tone(change float64) string {
	switch {
	case change >= 0.0005:
		return "good"
	case change <= -0.0005:
		return "bad"
	}
	return ""
}

// percent never rounds something down to nothing.
func percent(share float64) string {
	if share > 0 && share < 0.001 {
		return "<0.1%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

func ago(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return term.Count(int(d/time.Minute), "minute") + " ago"
	case d < 2*day:
		return term.Count(int(d/time.Hour), "hour") + " ago"
	}
	return term.Count(int(d/day), "day") + " ago"
}
