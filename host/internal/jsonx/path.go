package jsonx

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Path is a place in a JSON value. The empty path is the whole value.
type Path []step

// step leads to the item of a list at index, or if that is negative, to the
// member of an object.
type step struct {
	key   string
	index int
}

// ParsePath reads a path such as items[0].name, or ["a.b"] for a key with a dot.
// It may start with $, which alone is the whole value.
func ParsePath(text string) (Path, error) {
	rest := text
	if text == "$" || strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$[") {
		rest = text[1:]
	} else if text != "" && text[0] != '[' && text[0] != '.' {
		rest = "." + text
	}
	var p Path
	for rest != "" {
		s, after, ok := cutStep(rest)
		if !ok {
			return nil, fmt.Errorf(`%.60q is not a path: write one like items[0].name, or ["a.b"] for a key with a dot`, text)
		}
		p, rest = append(p, s), after
	}
	return p, nil
}

func cutStep(text string) (s step, rest string, ok bool) {
	if key, ok := strings.CutPrefix(text, "."); ok {
		if end := strings.IndexAny(key, ".[]"); end >= 0 {
			key, rest = key[:end], key[end:]
		}
		return step{key, -1}, rest, key != "" && key != "*"
	}
	if text, ok = strings.CutPrefix(text, "["); !ok {
		return s, "", false
	}
	if quoted, err := strconv.QuotedPrefix(text); err == nil && quoted[0] == '"' {
		key, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		rest, ok = strings.CutPrefix(text[len(quoted):], "]")
		return step{key, -1}, rest, ok
	}
	digits, rest, ok := strings.Cut(text, "]")
	index, err := strconv.ParseUint(digits, 10, 31)
	return step{index: int(index)}, rest, ok && err == nil
}

// Get returns what value has at the path.
func (p Path) Get(value []byte) (json.RawMessage, bool) {
	for _, s := range p {
		var items []json.RawMessage
		var members map[string]json.RawMessage
		switch {
		case s.index < 0 && json.Unmarshal(value, &members) == nil && members[s.key] != nil:
			value = members[s.key]
		case s.index >= 0 && json.Unmarshal(value, &items) == nil && s.index < len(items):
			value = items[s.index]
		default:
			return nil, false
		}
	}
	return value, true
}

// String returns the one spelling of the path.
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.index >= 0:
			fmt.Fprintf(&b, "[%d]", s.index)
		case s.key == "" || s.key == "$" || s.key == "*" || strings.ContainsAny(s.key, ".[]") || strconv.Quote(s.key) != `"`+s.key+`"`:
			fmt.Fprintf(&b, "[%q]", s.key)
		case i == 0:
			b.WriteString(s.key)
		default:
			b.WriteString("." + s.key)
		}
	}
	return b.String()
}
