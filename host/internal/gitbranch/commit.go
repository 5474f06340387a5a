package gitbranch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/term"
)

// Commit is a change to its parent's tree. Any of its text may be hostile. The same commit
// on the same parent always has the same ID.
type Commit struct {
	Author   string
	Time     time.Time
	Subject  string
	Trailers []Trailer // those with no value are left out

	// Remove has the files and folders that go, and then Files are written. Paths are
	// slash-separated, and spelt by SafePath.
	Remove []string
	Files  map[string][]byte
}

// Trailer is a line at the end of a message. Its key must be one word.
type Trailer struct{ Key, Value string }

const maxLine = 1000

// oneLine keeps text from passing for a trailer.
func oneLine(text string) string { return term.Escape(term.Cut(text, maxLine)) }

func (c Commit) message() string {
	text := oneLine(c.Subject) + "\n\n"
	for _, t := range c.Trailers {
		if t.Value != "" {
			text += t.Key + ": " + oneLine(t.Value) + "\n"
		}
	}
	return text
}

// importStream is the input of git fast-import, which acts on it only once it reads "done".
func importStream(ref, tip string, commits []Commit) (stream []byte) {
	for i, c := range commits {
		author := cmp.Or(strings.TrimSpace(strings.NewReplacer("<", "", ">", "").Replace(oneLine(c.Author))), "unknown")
		message := c.message()
		stream = fmt.Appendf(stream, "commit %s\nauthor %s <> %d +0000\ncommitter Airlock <> %[3]d +0000\ndata %d\n%s\n",
			ref, author, max(c.Time.Unix(), 0), len(message), message)
		if i == 0 && tip != "" {
			stream = fmt.Appendf(stream, "from %s\n", tip)
		}
		for _, path := range c.Remove {
			stream = fmt.Appendf(stream, "D %s\n", SafePath(path))
		}
		for _, path := range slices.Sorted(maps.Keys(c.Files)) {
			stream = fmt.Appendf(stream, "M 100644 inline %s\ndata %d\n%s\n", SafePath(path), len(c.Files[path]), c.Files[path])
		}
	}
	return append(stream, "done\n"...)
}

// SafePath writes as %XX whatever in a path could mean something to git on some system:
// the dot of ".git", ".gitattributes" and their like, "." and "..", short names such as
// "git~1", and what cannot be printed. No two paths get the same spelling.
func SafePath(path string) string {
	names := strings.Split(path, "/")
	for i, name := range names {
		names[i] = cmp.Or(safeName(name), "%")
	}
	return strings.Join(names, "/")
}

func safeName(name string) string {
	var safe strings.Builder
	if strings.Trim(name, ". ") == "" && name != "" || strings.HasPrefix(strings.ToLower(name), ".git") {
		fmt.Fprintf(&safe, "%%%02X", name[0])
		name = name[1:]
	}
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r != utf8.RuneError && unicode.IsPrint(r) && !strings.ContainsRune(`%~:\"`, r) {
			safe.WriteRune(r)
		} else {
			for _, b := range []byte(name[:size]) {
				fmt.Fprintf(&safe, "%%%02X", b)
			}
		}
		name = name[size:]
	}
	return safe.String()
}
