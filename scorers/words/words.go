// Package words finds words, numbers and dates in text, for the built-in
// scorers and critics.
package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/scorers/value"
)

// Split returns the words of text, with their case folded.
func Split(text string) []string {
	return slices.Collect(All(value.Fold(strings.ReplaceAll(text, "’", "'"))))
}

// All yields the words of text as they are written. A word is a run of letters
// and digits with their combining marks. An apostrophe between letters, and a
// point or comma between digits, is part of it. In scripts that put no spaces
// between words, each character is one, and so is each symbol such as an emoji.
func All(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			n, isWord := next(rest)
			if isWord && !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// next measures the word or separator that starts text.
func next(text string) (n int, isWord bool) {
	last, n := utf8.DecodeRuneInString(text)
	first := classOf(last)
	if first == separator || first == mark {
		return n, false
	}
	for n < len(text) {
		r, size := utf8.DecodeRuneInString(text[n:])
		if c := classOf(r); c != mark {
			if first == single || c != letter && !joins(last, r, text[n+size:]) {
				break
			}
			last = r
		}
		n += size
	}
	return n, true
}

func joins(before, r rune, rest string) bool {
	after, _ := utf8.DecodeRuneInString(rest)
	switch r {
	case '\'', '’':
		return unicode.IsLetter(before) && unicode.IsLetter(after) && classOf(after) == letter
	case '.', ',':
		return unicode.IsDigit(before) && unicode.IsDigit(after)
	}
	return false
}

type class int

const (
	separator class = iota
	letter          // or digit
	mark
	single // a word by itself
)

var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9':
		return letter
	case r < utf8.RuneSelf:
		return separator
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		if r == 'ー' || unicode.In(r, unspaced...) { // the long vowel mark is in neither kana script
			return single
		}
		return letter
	case unicode.IsMark(r):
		return mark
	case unicode.Is(unicode.So, r):
		return single
	}
	return separator
}
