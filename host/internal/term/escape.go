package term

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Escape makes text safe to show on one line. Whatever a terminal would obey or
// hide is spelt as in a Go string: controls, line breaks, bidi and zero-width
// marks, and bytes that are not UTF-8. Backslashes are left alone, so the result
// is for reading and cannot be decoded.
func Escape(text string) string { return escape(text, "") }

// EscapeLines is Escape, but keeps line feeds and tabs.
func EscapeLines(text string) string { return escape(text, "\n\t") }

func escape(text, keep string) string {
	if plain(text, keep) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if !utf8.ValidString(char) || !visible(r) && !strings.ContainsRune(keep, r) {
			quoted := strconv.QuoteToASCII(char)
			char = quoted[1 : len(quoted)-1]
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}

// plain is the quick test for text that needs no escaping: printable ASCII, and keep.
func plain(text, keep string) bool {
	for i := range len(text) {
		if c := text[i]; (c < ' ' || c > '~') && strings.IndexByte(keep, c) < 0 {
			return false
		}
	}
	return true
}

// visible lets the two joiners through, since emoji and Persian need them.
func visible(r rune) bool { return unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' }

// escapeJSON respells what encoding/json leaves raw in strings, such as C1 and
// bidi controls. The value stays the same.
func escapeJSON(encoded string) string {
	if plain(encoded, "\n") {
		return encoded
	}
	var out strings.Builder
	for _, r := range encoded {
		if r == '\n' || visible(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
