package value

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// Canonical respells valid JSON so that equal values have equal bytes: sorted
// keys, no white space, one spelling for each string and number. It gives what
// [Decode] and [Encode] would, several times faster.
func Canonical(raw []byte) []byte { return respeller{scanner: raw}.run() }

// CanonicalFolded is [Canonical] with every string but the keys put through [Fold].
func CanonicalFolded(raw []byte) []byte { return respeller{scanner: raw, fold: true}.run() }

// Fold maps text that differs only in letter case to the same text. It goes by
// upper case, which has one sigma where lower case has two.
func Fold(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

type respeller struct {
	scanner
	out  []byte
	fold bool
}

func (r respeller) run() []byte {
	r.out = make([]byte, 0, len(r.scanner))
	r.value()
	return r.out
}

func (r *respeller) value() {
	switch r.peek() {
	case '{':
		r.object()
	case '[':
		r.list()
	case '"':
		literal := respellString(r.literal())
		if r.fold {
			literal = []byte(Fold(string(literal))) // its escapes are in lower case already
		}
		r.out = append(r.out, literal...)
	default:
		r.out = append(r.out, respellScalar(r.literal())...)
	}
}

func (r *respeller) list() {
	r.take(1)
	r.out = append(r.out, '[')
	for r.peek() != ']' {
		r.value()
		r.out = append(r.out, ',')
	}
	r.close()
}

// A member is a key and the part of the output that it spans, comma included.
type member struct {
	key        []byte
	start, end int
}

func (r *respeller) object() {
	r.take(1)
	r.out = append(r.out, '{')
	members, sorted := make([]member, 0, 8), true
	for r.peek() != '}' {
		literal := respellString(r.literal())
		key := unquote(literal)
		sorted = sorted && (len(members) == 0 || bytes.Compare(members[len(members)-1].key, key) < 0)
		start := len(r.out)
		r.out = append(append(r.out, literal...), ':')
		r.value()
		r.out = append(r.out, ',')
		members = append(members, member{key, start, len(r.out)})
	}
	if !sorted {
		r.sort(members)
	}
	r.close()
}

// sort rewrites the members that end the output. Of a repeated key, the last is kept.
func (r *respeller) sort(members []member) {
	base := members[0].start
	written := bytes.Clone(r.out[base:])
	r.out = r.out[:base]
	slices.SortStableFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
	for i, m := range members {
		if i+1 == len(members) || !bytes.Equal(m.key, members[i+1].key) {
			r.out = append(r.out, written[m.start-base:m.end-base]...)
		}
	}
}

// close puts a closing bracket in place of the last comma.
func (r *respeller) close() {
	if last := len(r.out) - 1; r.out[last] == ',' {
		r.out = r.out[:last]
	}
	r.out = append(r.out, r.take(1)[0])
}
