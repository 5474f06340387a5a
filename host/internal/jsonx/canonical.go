package jsonx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Canonical returns the one spelling of raw's value: no white space, keys in
// the order of their UTF-8 bytes, only the escapes that JSON requires, and
// numbers laid out as JavaScript prints them but never rounded. It refuses
// what Decode refuses.
//
// The form is frozen. It is hashed to split a corpus, so any change to it
// would move hidden cases into view.
func Canonical(raw []byte) ([]byte, error) {
	value, err := Decode(raw)
	if err != nil {
		return nil, err
	}
	return appendValue(make([]byte, 0, len(raw)), value), nil
}

// Spelling is Canonical for a key or a hash: bytes that have no canonical form
// stand for themselves.
func Spelling(raw []byte) []byte {
	if canonical, err := Canonical(raw); err == nil {
		return canonical
	}
	return raw
}

// Equal reports whether a and b are the same JSON value. Bytes that have no
// canonical form equal only the same bytes.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	a, errA := Canonical(a)
	b, errB := Canonical(b)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

func appendValue(out []byte, value any) []byte {
	switch v := value.(type) {
	case map[string]any:
		return appendObject(out, v)
	case []any:
		return appendArray(out, v)
	case string:
		return appendString(out, v)
	case json.Number:
		return append(out, canonicalNumber(string(v))...)
	case bool:
		return strconv.AppendBool(out, v)
	default:
		return append(out, "null"...)
	}
}

func appendObject(out []byte, object map[string]any) []byte {
	out = append(out, '{')
	for i, key := range slices.Sorted(maps.Keys(object)) {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, key), ':')
		out = appendValue(out, object[key])
	}
	return append(out, '}')
}

func appendArray(out []byte, array []any) []byte {
	out = append(out, '[')
	for i, item := range array {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(out, item)
	}
	return append(out, ']')
}

func appendString(out []byte, s string) []byte {
	const special, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, c := range []byte(s) {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if i := strings.IndexByte(special, c); i >= 0 {
			out = append(out, '\\', letters[i])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, '"')
}
