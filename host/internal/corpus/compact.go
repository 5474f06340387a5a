package corpus

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// The functions here take JSON that is valid and has no white space. They
// allocate next to nothing, which is what keeps a large corpus quick and small.

// compact returns valid JSON without its white space, until the next call.
func (b *builder) compact(valid []byte) []byte {
	b.scratch.Reset()
	_ = json.Compact(&b.scratch, valid)
	return b.scratch.Bytes()
}

// valueLen is the length of the value that text starts with.
func valueLen(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',', ':':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

// members yields an object's keys, still in quotes, and values. A key may repeat.
func members(object []byte) iter.Seq2[[]byte, json.RawMessage] {
	return func(yield func([]byte, json.RawMessage) bool) {
		for rest := object[1:]; len(rest) > 1; {
			key := rest[:valueLen(rest)]
			rest = rest[len(key)+1:]
			value := rest[:valueLen(rest)]
			if rest = rest[len(value)+1:]; !yield(key, value) {
				return
			}
		}
	}
}

// oneOrMany returns the items of a list, or else the value alone.
func oneOrMany(value json.RawMessage) []json.RawMessage {
	if value[0] != '[' {
		return []json.RawMessage{value}
	}
	var items []json.RawMessage
	for rest := value[1:]; len(rest) > 1; {
		item := rest[:valueLen(rest)]
		items, rest = append(items, item), rest[len(item)+1:]
	}
	return items
}

// shortValue bounds what appendCanonical sorts in place, as it scans once for each level.
const shortValue = 1 << 10

// appendCanonical appends what jsonx.Canonical returns. Most of a short value is
// canonical as it stands, and only the rest is handed over.
func appendCanonical(out, value []byte) ([]byte, error) {
	switch first := value[0]; {
	case first == '"' && bytes.IndexByte(value, '\\') < 0, first == 't', first == 'f', first == 'n',
		first > '0' && first <= '9' && len(value) < 20 && !bytes.ContainsAny(value, ".eE"):
		return append(out, value...), nil
	case first == '{' && len(value) <= shortValue:
		if out, ok := appendSorted(out, value); ok {
			return out, nil
		}
	}
	canonical, err := jsonx.Canonical(value)
	return append(out, canonical...), err
}

// appendSorted gives up on an object with an escape in a key, or with a fault.
func appendSorted(out, object []byte) ([]byte, bool) {
	type member struct{ name, value []byte }
	sorted := make([]member, 0, 16)
	for key, value := range members(object) {
		sorted = append(sorted, member{key[1 : len(key)-1], value})
	}
	slices.SortFunc(sorted, func(a, b member) int { return bytes.Compare(a.name, b.name) })
	out = append(out, '{')
	for i, m := range sorted {
		if bytes.IndexByte(m.name, '\\') >= 0 || i > 0 && bytes.Equal(m.name, sorted[i-1].name) {
			return nil, false
		}
		if i > 0 {
			out = append(out, ',')
		}
		var err error
		if out, err = appendCanonical(append(append(append(out, '"'), m.name...), `":`...), m.value); err != nil {
			return nil, false
		}
	}
	return append(out, '}'), true
}
