package corpus

import (
	"bytes"
	"iter"
	"regexp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/textfile"
)

// yamlPart is a run of lines that can be parsed alone: an item of the list of
// cases, or a document.
type yamlPart struct {
	text        []byte // starts with a line of "---", which the file need not have
	line, lines int    // in the file
	// frame marks the keys around a list of cases, which matter only for their anchors.
	frame bool
	// marker is the line of its "---" in all that the parser has read.
	marker int
}

var (
	documentMark = regexp.MustCompile(`^(---|\.\.\.)([ \t]+|$)`)
	listKey      = regexp.MustCompile(`(?i)^["']?(cases|tests|examples|data)["']? *:\s*(\s#.*)?$`)
	caseKey      = regexp.MustCompile(`(?i)^["']?(input|output)["']? *:`)
)

// cutter finds where parts begin, by indentation alone. That is sound because
// YAML wants every further line of an item, even in quotes, indented past its dash.
type cutter struct {
	begun     bool // the document has had content
	isCase    bool // it has a key of a case
	afterKey  bool // the last line was a listKey
	inList    bool
	indent    int  // of the list's dashes
	underKey  bool // the list is, or was, a key's value
	wasFramed bool // the part that just ended led up to such a list
}

// starts reports whether a line starts a part.
func (c *cutter) starts(line []byte) bool {
	content := bytes.TrimLeft(line, " ")
	if len(bytes.TrimSpace(content)) == 0 || bytes.TrimSpace(content)[0] == '#' {
		return false
	}
	indent := len(line) - len(content)
	dash := content[0] == '-' && (len(content) == 1 || content[1] == ' ' || content[1] == '\t')
	first, afterKey := !c.begun, c.afterKey
	c.begun, c.afterKey, c.wasFramed = true, false, false
	switch {
	case c.inList && (indent > 0 || dash || !c.underKey || content[0] == '}' || content[0] == ']'):
		return dash && indent == c.indent
	case dash && (first || afterKey):
		c.inList, c.indent, c.underKey, c.wasFramed = true, indent, afterKey, afterKey
		return afterKey
	case indent > 0:
		return false
	}
	ended := c.inList
	c.inList, c.isCase = false, c.isCase || caseKey.Match(line)
	c.afterKey = !c.isCase && listKey.Match(line)
	return ended
}

func (b *builder) yamlParts(lines iter.Seq2[textfile.Line, error]) iter.Seq2[yamlPart, error] {
	return func(yield func(yamlPart, error) bool) {
		var c cutter
		part := yamlPart{text: []byte("---\n"), line: 1}
		for line, err := range lines {
			text := line.Text
			var cut bool
			switch {
			case err != nil:
				yield(part, err)
				return
			case bytes.IndexAny(text[:min(1, len(text))], "-.") == 0 && documentMark.Match(text):
				text, c, cut = documentMark.ReplaceAll(text, nil), cutter{}, true
				c.starts(text)
			case !c.begun && bytes.HasPrefix(text, []byte("%YAML ")):
				text = nil
			default:
				cut = c.starts(text)
			}
			if cut {
				if part.frame = part.frame || c.wasFramed; !yield(part, nil) {
					return
				}
				part = yamlPart{text: append(make([]byte, 0, 256), "---\n"...), line: line.Number, frame: c.underKey && !c.inList && !c.isCase}
			}
			part.text, part.lines = append(append(part.text, text...), '\n'), part.lines+1
			if len(part.text) > host.MaxInput {
				yield(part, b.errorAt(part.line, errCaseTooBig))
				return
			}
		}
		yield(part, nil)
	}
}
