// Package value reads and compares JSON for the built-in scorers and critics.
// Every raw argument must be valid JSON, as the parts of a case are.
package value

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// Decode reads JSON with every number as a json.Number in one spelling, so
// that equal values are deeply equal and no digit is lost.
func Decode(raw []byte) any {
	s := scanner(raw)
	return s.decode()
}

// Encode writes a value from [Decode] with sorted keys and no white space.
func Encode(v any) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // what was decoded can be encoded
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// String returns the text of a JSON string, or false for any other value.
func String(raw []byte) (string, bool) {
	if raw = bytes.TrimSpace(raw); raw[0] != '"' {
		return "", false
	}
	return string(unquote(raw)), true
}

// Text is a string's text, or any other value's canonical JSON.
func Text(raw []byte) string {
	if s, ok := String(raw); ok {
		return s
	}
	return string(Canonical(raw))
}

// Items splits a list, or returns false for any other value.
func Items(raw []byte) (items []json.RawMessage, ok bool) {
	err := json.Unmarshal(raw, &items)
	return items, err == nil && items != nil
}

// Texts yields what a value says without its keys: the text of each string,
// number and boolean in it, in the order of [Canonical].
func Texts(raw []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, n := Canonical(raw), 0; len(rest) > 0; rest = rest[n:] {
			switch n = 1; rest[0] {
			case '{', '}', '[', ']', ',', ':':
			case '"':
				n = stringLength(rest)
				if isKey := n < len(rest) && rest[n] == ':'; !isKey && !yield(string(unquote(rest[:n]))) {
					return
				}
			default:
				if n = scalarLength(rest); rest[0] != 'n' && !yield(string(rest[:n])) {
					return
				}
			}
		}
	}
}

// Prose is a value's [Texts], a line each.
func Prose(raw []byte) string {
	var b strings.Builder
	for text := range Texts(raw) {
		b.WriteString(text)
		b.WriteByte('\n')
	}
	return b.String()
}

// Empty is true of a value that says nothing, such as null, " " or {"a": []}.
func Empty(raw []byte) bool {
	for text := range Texts(raw) {
		if strings.TrimSpace(text) != "" {
			return false
		}
	}
	return true
}

// Count is the number of values in raw, at any depth. An empty object or list
// counts twice.
func Count(raw []byte) int {
	n := min(1, len(raw))
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case '"':
			i += stringLength(raw[i:]) - 1
		case '{', '[', ',':
			n++
		}
	}
	return n
}

// maxDepth is the host's limit on nesting, which JSON inside text has not yet passed.
const maxDepth = 256

// Valid reports whether text is one JSON value, nested at most 256 deep.
func Valid(text []byte) bool {
	if !json.Valid(text) {
		return false
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i:]) - 1
		case '{', '[':
			if depth++; depth > maxDepth {
				return false
			}
		case '}', ']':
			depth--
		}
	}
	return true
}

// maxQuoted is the bytes of one value or problem that a reason may hold.
const maxQuoted = 200

// Clip shortens text for a reason, so that no output can push a scorer past its
// own output limit.
func Clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
}
