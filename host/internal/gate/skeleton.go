package gate

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// skeleton reduces text to its letters and digits, in one case, so that a value
// and any string literal of it in Go, JavaScript or JSON come out the same.
func skeleton(text []byte) []byte {
	text = unescape(text)
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = rune(text[0]) // JavaScript's \xe9 is a code point, not a byte
		}
		text = text[size:]
		// Runes past U+FFFF are dropped, as are the surrogates that spell them.
		if r <= 0xFFFF && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			out = utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	return out
}

// unescape decodes backslash escapes. A run of backslashes counts as one, which
// makes a literal inside a literal read like the value itself.
func unescape(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for {
		plain, rest, found := bytes.Cut(text, []byte{'\\'})
		out = append(out, plain...)
		if !found {
			return out
		}
		out, text = appendEscape(out, bytes.TrimLeft(rest, `\`))
	}
}

// appendEscape decodes the escape that text starts with, just after its
// backslash, and returns what follows. An unknown escape stands for itself.
func appendEscape(out, text []byte) (decoded, rest []byte) {
	if len(text) == 0 {
		return out, nil
	}
	switch text[0] {
	case 'a', 'b', 'f', 'n', 'r', 't', 'v':
		return out, text[1:]
	case '0', '1', '2', '3':
		if n, ok := number(text, 3, 8); ok {
			return append(out, byte(n)), text[3:]
		}
	case 'x':
		if n, ok := number(text[1:], 2, 16); ok {
			return append(out, byte(n)), text[3:]
		}
	case 'U':
		if n, ok := number(text[1:], 8, 16); ok {
			return utf8.AppendRune(out, n), text[9:]
		}
	case 'u':
		if n, ok := number(text[1:], 4, 16); ok {
			return utf8.AppendRune(out, n), text[5:]
		}
		if end := bytes.IndexByte(text[:min(len(text), 9)], '}'); end > 2 && text[1] == '{' {
			if n, ok := number(text[2:], end-2, 16); ok {
				return utf8.AppendRune(out, n), text[end+1:]
			}
		}
	}
	return out, text
}

func number(text []byte, digits, base int) (rune, bool) {
	if len(text) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[:digits]), base, 31)
	return rune(n), err == nil
}
