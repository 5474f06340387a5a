package proposer

import (
	"os"
	"strings"

	"github.com/airlock/airlock/host/internal/term"
)

// maxLastWords is how many bytes of a command's output an error quotes.
const maxLastWords = 600

// scrub hides the values of Env from a command that echoes them. A short one is no key.
func (c Command) scrub(text string) string {
	for _, name := range c.Env {
		if value := os.Getenv(name); len(value) >= 12 {
			text = strings.ReplaceAll(text, value, "[secret]")
		}
	}
	return text
}

func lastWords(output string) string {
	if output = strings.TrimSpace(output); output == "" {
		return ""
	}
	if over := len(output) - maxLastWords; over > 0 {
		output = "…" + strings.ToValidUTF8(output[over:], "")
	}
	return "; its last words: " + term.Escape(output)
}

func wallHint(output string) string {
	if strings.Contains(strings.ToLower(output), "permission denied") {
		return "; if it needs that path, add it to improve.read or improve.write"
	}
	return ""
}

// A tail keeps the end of what is written to it.
type tail struct {
	limit, written int
	kept           []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.written += len(p)
	if t.kept = append(t.kept, p...); len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.limit:]...)
	}
	return len(p), nil
}

func (t *tail) String() string { return string(t.kept[max(len(t.kept)-t.limit, 0):]) }

func (t *tail) overran() bool { return t.written > t.limit }
