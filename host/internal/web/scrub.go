package web

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
)

const (
	// placeholder is no longer than any secret, so a scrubbed body keeps its limit.
	placeholder = "[secret]"
	// escapeDepth is how many layers of escapes are undone: a URL in JSON has two.
	escapeDepth = 2
)

// scrubber finds secrets as they are and in base64, in any letter case, and
// under URL and JSON escapes. That stops an echo. It does not stop a server that
// will transform a secret in some other way, or give it back in pieces.
type scrubber struct{ forms [][]byte }

// span is a range of bytes in a text.
type span struct{ start, end int }

func (s *scrubber) add(value string) {
	s.addForm(value)
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for offset := range 3 {
			// Keep the digits that the bytes around the value have no part in.
			padded := append(make([]byte, offset), value...)
			s.addForm(encoding.EncodeToString(padded)[(offset*8+5)/6 : len(padded)*8/6])
		}
	}
}

func (s *scrubber) addForm(text string) {
	form := fold([]byte(text))
	if !slices.ContainsFunc(s.forms, func(f []byte) bool { return bytes.Equal(f, form) }) {
		s.forms = append(s.forms, form)
	}
}

// scrub returns text itself when it has no secret.
func (s *scrubber) scrub(text []byte) []byte {
	if len(s.forms) == 0 {
		return text
	}
	found := s.find(text, escapeDepth)
	if len(found) == 0 {
		return text
	}
	clean, done := make([]byte, 0, len(text)), 0
	for _, at := range found {
		clean = append(append(clean, text[done:at.start]...), placeholder...)
		done = at.end
	}
	return append(clean, text[done:]...)
}

// find returns where the secrets are, in order and without overlap. Encoders
// differ in what they escape, so it unescapes the text, not escapes the secret.
func (s *scrubber) find(text []byte, depth int) (found []span) {
	folded := fold(text)
	for _, form := range s.forms {
		for from := 0; ; {
			i := bytes.Index(folded[from:], form)
			if i < 0 {
				break
			}
			from += i + len(form)
			found = append(found, span{from - len(form), from})
		}
	}
	for _, e := range escapings {
		if depth == 0 || bytes.IndexByte(text, e.mark) < 0 {
			continue
		}
		if plain := e.undo(text); len(plain) < len(text) {
			found = append(found, e.locate(text, s.find(plain, depth-1))...)
		}
	}
	return merge(found)
}

// fold hides differences of letter case, and between a space and a query's +.
func fold(text []byte) []byte {
	folded := make([]byte, len(text))
	for i, c := range text {
		folded[i] = foldedByte[c]
	}
	return folded
}

var foldedByte = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
	}
	copy(table['A':], "abcdefghijklmnopqrstuvwxyz")
	table['+'] = ' '
	return table
}()

func merge(spans []span) (merged []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// escaping is a way to write a byte as several, of which the first is mark.
type escaping struct {
	mark byte
	// read decodes the start of a text that starts with mark.
	read func(text []byte) (c byte, size int)
}

var escapings = []escaping{{'%', readPercent}, {'\\', readBackslash}}

func readPercent(text []byte) (byte, int) { return readHex(text, "%") }

func readBackslash(text []byte) (byte, int) {
	if len(text) > 1 && (text[1] == '"' || text[1] == '\\' || text[1] == '/') {
		return text[1], 2
	}
	return readHex(text, `\u00`)
}

// readHex decodes a prefix and two hex digits, or else takes one byte as it is.
func readHex(text []byte, prefix string) (byte, int) {
	var c [1]byte
	if size := len(prefix) + 2; len(text) >= size && string(text[:len(prefix)]) == prefix {
		if _, err := hex.Decode(c[:], text[len(prefix):size]); err == nil {
			return c[0], size
		}
	}
	return text[0], 1
}

func (e escaping) next(text []byte) (c byte, size int) {
	if text[0] != e.mark {
		return text[0], 1
	}
	return e.read(text)
}

func (e escaping) undo(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for {
		i := bytes.IndexByte(text, e.mark)
		if i < 0 {
			return append(plain, text...)
		}
		c, size := e.read(text[i:])
		plain, text = append(append(plain, text[:i]...), c), text[i+size:]
	}
}

// locate turns ordered spans of e.undo(text) into spans of text.
func (e escaping) locate(text []byte, spans []span) []span {
	escaped, plain := 0, 0
	seek := func(to int) int {
		for ; plain < to; plain++ {
			_, size := e.next(text[escaped:])
			escaped += size
		}
		return escaped
	}
	for i, s := range spans {
		spans[i] = span{seek(s.start), seek(s.end)}
	}
	return spans
}
