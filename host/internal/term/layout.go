package term

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Pad escapes text, and adds spaces until it takes so many columns.
func Pad(text string, columns int) string {
	text = Escape(text)
	return text + spaces(columns-columnsOf(text))
}

// columnsOf estimates how many columns escaped text takes.
func columnsOf(text string) (columns int) {
	for _, r := range text {
		columns += runeColumns(r)
	}
	return columns
}

func runeColumns(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// Cut ends text with "…" once it passes so many bytes, between two characters.
// It escapes nothing.
func Cut(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	end := max(bytes, 0)
	for end > 0 && bytes-end < utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// bytesPerColumn bounds text that takes no room, such as a pile of accents.
const bytesPerColumn = 16

// Clip escapes text, and cuts it to at most so many columns, the last of them "…".
func Clip(text string, columns int) string {
	text = Escape(Cut(text, columns*bytesPerColumn))
	if columnsOf(text) <= columns {
		return text
	}
	for i, r := range text {
		if columns -= runeColumns(r); columns < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

// minWrap is the fewest columns that are worth wrapping text into.
const minWrap = 24

// wrap breaks a line between words. A word is never broken, so that a path or a
// hash can be copied.
func wrap(line string, columns int) []string {
	if columns < minWrap {
		return []string{line}
	}
	var lines []string
	start, end, used := 0, 0, 0
	for end < len(line) {
		word := firstWord(line[end:])
		if used > 0 && used+columnsOf(strings.TrimSuffix(word, " ")) > columns {
			lines = append(lines, strings.TrimRight(line[start:end], " "))
			start, used = end, 0
		}
		end, used = end+len(word), used+columnsOf(word)
	}
	return append(lines, line[start:])
}

// firstWord ends after a space, or after a comma in compact JSON.
func firstWord(text string) string {
	for i := range len(text) {
		if text[i] == ' ' || strings.HasPrefix(text[i:], `,"`) {
			return text[:i+1]
		}
	}
	return text
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
