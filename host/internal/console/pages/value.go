package pages

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/airlock/airlock/host/internal/term"
)

const (
	maxCompact = 60  // bytes of JSON that read well on one line
	maxNested  = 500 // objects and lists, past which the indents could outgrow the value
)

var jsonEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(?:u....|.)`) })

// laidOut makes JSON easy to read, and says how much it has cut.
func laidOut(text string, limit int) string {
	if len(text) > limit {
		return fmt.Sprintf("%s\n(cut: it has %s)", term.Cut(text, limit), term.Size(int64(len(text))))
	}
	var indented bytes.Buffer
	if strings.Count(text, "[")+strings.Count(text, "{") > maxNested || json.Indent(&indented, []byte(text), "", "  ") != nil {
		return text
	}
	if len(text) > maxCompact {
		text = indented.String()
	}
	return jsonEscape().ReplaceAllStringFunc(text, readable)
}

// readable breaks the line after an escaped line break, so that a document in a string can
// be read, and gives a letter or sign that was escaped only for not being ASCII.
func readable(escape string) string {
	if escape == `\n` {
		return escape + "\n    "
	}
	if code, err := strconv.ParseInt(escape[2:], 16, 32); err == nil && code > unicode.MaxASCII && unicode.In(rune(code), unicode.L, unicode.P, unicode.S) {
		return string(rune(code))
	}
	return escape
}
