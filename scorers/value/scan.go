package value

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// A scanner is what is left of some JSON. That it is known to be valid makes
// reading it much cheaper than encoding/json can be.
type scanner []byte

// peek skips to the next token and returns its first byte.
func (s *scanner) peek() byte {
	for c := (*s)[0]; c <= ' ' || c == ',' || c == ':'; c = (*s)[0] {
		*s = (*s)[1:]
	}
	return (*s)[0]
}

func (s *scanner) take(n int) (token []byte) {
	token, *s = (*s)[:n], (*s)[n:]
	return token
}

// literal takes the string, number, boolean or null that was just peeked at.
func (s *scanner) literal() []byte {
	if (*s)[0] == '"' {
		return s.take(stringLength(*s))
	}
	return s.take(scalarLength(*s))
}

func (s *scanner) decode() any {
	switch s.peek() {
	case '{':
		object := map[string]any{}
		for s.take(1); s.peek() != '}'; {
			key := string(unquote(s.literal()))
			object[key] = s.decode()
		}
		s.take(1)
		return object
	case '[':
		list := []any{}
		for s.take(1); s.peek() != ']'; {
			list = append(list, s.decode())
		}
		s.take(1)
		return list
	case '"':
		return string(unquote(s.literal()))
	case 't', 'f':
		return s.literal()[0] == 't'
	case 'n':
		s.literal()
		return nil
	}
	return json.Number(respellScalar(s.literal()))
}

// stringLength is that of the string literal that starts b.
func stringLength(b []byte) int {
	i := 1
	for ; b[i] != '"'; i++ {
		if b[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// scalarLength is that of the number, boolean or null that starts b.
func scalarLength(b []byte) int {
	for i, c := range b {
		if c <= ' ' || c == ',' || c == ']' || c == '}' {
			return i
		}
	}
	return len(b)
}

func respellScalar(literal []byte) []byte {
	if literal[0] > '9' || isShortInteger(literal) {
		return literal
	}
	return []byte(respellNumber(string(literal)))
}

func isShortInteger(literal []byte) bool {
	for _, c := range literal {
		if c < '0' || c > '9' {
			return false
		}
	}
	return len(literal) <= maxPlainDigits
}

func respellString(literal []byte) []byte {
	if isUsual(literal) {
		return literal
	}
	return Encode(string(unquote(literal)))
}

// isUsual is true of a string literal that encoding/json would spell the same,
// and that has only escapes of one letter.
func isUsual(literal []byte) bool {
	var all byte
	for i := 0; i < len(literal); i++ {
		if all |= literal[i]; literal[i] == '\\' {
			if i++; literal[i] == 'u' || literal[i] == '/' {
				return false
			}
		}
	}
	return all < utf8.RuneSelf ||
		utf8.Valid(literal) && !bytes.Contains(literal, []byte("\u2028")) && !bytes.Contains(literal, []byte("\u2029"))
}

// unquote may return a part of the literal itself.
func unquote(literal []byte) []byte {
	if !isUsual(literal) {
		var s string
		_ = json.Unmarshal(literal, &s) // it is valid
		return []byte(s)
	}
	inside := literal[1 : len(literal)-1]
	if bytes.IndexByte(inside, '\\') < 0 {
		return inside
	}
	text := make([]byte, 0, len(inside))
	for i := 0; i < len(inside); i++ {
		c := inside[i]
		if c == '\\' {
			i++
			c = "\"\\\b\f\n\r\t"[strings.IndexByte(`"\bfnrt`, inside[i])]
		}
		text = append(text, c)
	}
	return text
}
