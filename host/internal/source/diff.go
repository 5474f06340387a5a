package source

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns a unified diff, which is empty if the sources are the same.
// Two lone files are compared with each other whatever their names. The text
// is the author's, so escape it before showing it.
func Diff(before, after Files) string {
	if from, ok := before.lone(); ok {
		if to, ok := after.lone(); ok {
			return diffFile(before, after, from, to)
		}
	}
	all := Files{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	var out strings.Builder
	for _, name := range all.Names() {
		out.WriteString(diffFile(before, after, name, name))
	}
	return out.String()
}

func diffFile(before, after Files, from, to string) string {
	a, inBefore := before[from]
	b, inAfter := after[to]
	from, to = "a/"+from, "b/"+to
	switch {
	case !inBefore:
		from = "/dev/null"
	case !inAfter:
		to = "/dev/null"
	case bytes.Equal(a, b):
		return ""
	}
	switch {
	case isBinary(a) || isBinary(b):
		return fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	case len(a)+len(b) == 0: // an empty file came or went
		return fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	}
	return udiff.Unified(from, to, string(a), string(b))
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data) }
