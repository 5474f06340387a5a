package edit

import (
	"errors"
	"slices"
	"strings"
)

var (
	fenceLine  = lazy("^([ \t]*)(`{3,}|~{3,})[ \t]*([^`]*?)[ \t]*$")
	searchLine = lazy(`^\s*(?:<{4,}|-{7}) ?(?:SEARCH|ORIGINAL)\b>?:?\s*(.*)$`)
	divideLine = lazy(`^\s*={5,9}\s*$`)
	endLine    = lazy(`^\s*(?:>{4,}|\+{7}) ?(?:REPLACE|UPDATED)\s*$`)
	thinkTag   = lazy(`^\s*<(think|thinking|thought|reasoning|scratchpad)>`)
	thinkEnd   = lazy(`</think(?:ing)?>\s*$`)
	fileTag    = lazy(`^\s*<file\s+(?:path|name)=["']([^"']+)["']\s*>\s*$`)
	deleteLine = lazy("(?i)^[#*\\s]*(?:delete|remove file)(?: file)?[:*]* +[`*]*([^\\s`*]+?)[`*.]*\\s*$")

	errCutOff = errors.New("it is never closed, so the reply was cut off: send it again, shorter, with search-and-replace blocks")
)

// A scanner divides lines into blocks and prose.
type scanner struct {
	lines  []string
	at     int
	offset int    // how many lines of the reply come before these
	within bool   // the lines are the inside of a fence
	last   label  // of the latest edit: the next is for the same file, unless it says otherwise
	lead   int    // where in prose the text after the latest block starts
	marks  string // of the latest fence

	blocks []block
	prose  []string
}

func scan(reply string) (blocks []block, prose []string) {
	s := scanner{lines: splitLines(strings.TrimPrefix(reply, bom))}
	s.run()
	return s.blocks, s.prose
}

func (s *scanner) run() {
	for s.at < len(s.lines) && len(s.blocks) <= maxBlocks {
		switch line := s.lines[s.at]; {
		case searchLine().MatchString(line):
			s.search()
		case endLine().MatchString(line):
			s.add(block{kind: search, line: s.number(), err: errors.New("it ends here and has no start: begin it with the line <<<<<<< SEARCH")})
			s.at++
		case startsDiff(s.lines[s.at:]):
			s.diff()
		case s.within || !s.markup(line):
			s.prose = append(s.prose, line)
			s.at++
		}
	}
}

// markup reads what starts at line, and reports false if that is plain prose.
func (s *scanner) markup(line string) bool {
	if m := fenceLine().FindStringSubmatch(line); m != nil {
		s.fence(m[1], m[2], m[3])
	} else if m := fileTag().FindStringSubmatch(line); m != nil {
		s.tagged(m[1])
	} else if m := thinkTag().FindStringSubmatch(line); m != nil {
		s.skipThought("</" + m[1] + ">")
	} else if m := deleteLine().FindStringSubmatch(line); m != nil && isPath(m[1]) {
		s.add(block{kind: removal, line: s.number(), label: label{name: m[1]}})
		s.at++
	} else if thinkEnd().MatchString(line) { // the server's template opened it
		*s = scanner{lines: s.lines, at: s.at + 1}
	} else {
		return false
	}
	return true
}

func (s *scanner) number() int { return s.offset + s.at + 1 }

func (s *scanner) add(b block) {
	s.blocks, s.lead = append(s.blocks, b), len(s.prose)
	if b.kind == search || b.kind == diff {
		s.last = b.label
	}
}

// heading returns the name that the prose gives to the block that starts here.
// A line that is only the name is then no longer prose.
func (s *scanner) heading() label {
	var found label
	for i, seen := len(s.prose)-1, 0; i >= s.lead && seen < 3; i-- {
		if strings.TrimSpace(s.prose[i]) == "" {
			continue
		}
		l := labelOfLine(s.prose[i])
		if seen++; seen == 1 && l.name != "" && !l.unsure {
			s.prose = s.prose[:i]
			return l
		}
		if found.name == "" && (seen == 1 || !l.unsure) {
			found, found.unsure = l, true
		}
	}
	return found
}

func (s *scanner) skipThought(end string) {
	for i := s.at; i < len(s.lines); i++ {
		if _, after, ok := strings.Cut(s.lines[i], end); ok {
			s.lines[i], s.at = after, i
			return
		}
	}
	s.add(block{kind: thought, line: s.number(), err: errCutOff})
	s.at = len(s.lines)
}

func (s *scanner) search() {
	b := block{kind: search, line: s.number()}
	b.label = first(labelOfLine(searchLine().FindStringSubmatch(s.lines[s.at])[1]), s.heading(), s.last)
	rest := s.lines[s.at+1:]
	end := slices.IndexFunc(rest, endLine().MatchString)
	if end < 0 {
		b.err = errors.New("it has no line >>>>>>> REPLACE, so it may have been cut off: send it again, complete")
		s.at = len(s.lines)
	} else {
		b.old, b.lines, b.err = divide(rest[:end])
		s.at += end + 2
	}
	s.add(b)
}

func divide(body []string) (old, replacement []string, err error) {
	i := slices.IndexFunc(body, divideLine().MatchString)
	switch {
	case slices.ContainsFunc(body, searchLine().MatchString):
		return nil, nil, errors.New("another block starts inside it: end each with the line >>>>>>> REPLACE")
	case i < 0:
		return nil, nil, errors.New("it has no line ======= between the old lines and the new: add one")
	case slices.ContainsFunc(body[i+1:], divideLine().MatchString):
		return nil, nil, errors.New("it has more than one line =======: keep one, or send a diff or the whole file")
	}
	return body[:i], body[i+1:], nil
}

// tagged reads a file between <file path="..."> and </file>.
func (s *scanner) tagged(name string) {
	rest := s.lines[s.at+1:]
	if len(rest) > 0 && fenceLine().MatchString(rest[0]) {
		s.prose = append(s.prose, name) // the fence's heading
		s.at++
		return
	}
	end := slices.IndexFunc(rest, func(line string) bool { return strings.TrimSpace(line) == "</file>" })
	s.enclosed(label{name: name}, "", end)
}

func (s *scanner) fence(indent, marks, info string) {
	l := first(labelOfInfo(info), s.heading())
	if n := len(s.blocks); n > 0 && info == "" && l.name == "" && marks == s.marks {
		s.blocks[n-1].open = true
	}
	s.marks = marks
	rest := s.lines[s.at+1:]
	end := fenceEnd(rest, indent, marks)
	for i := range rest[:max(end, 0)] {
		rest[i] = strings.TrimPrefix(rest[i], indent)
	}
	s.enclosed(l, info, end)
}

// fenceEnd finds the line that closes a fence, or returns -1. Models nest
// fences of one length, so one that names a language opens an inner fence. One
// that is further indented, or in a search-and-replace block, is only text.
func fenceEnd(lines []string, indent, marks string) int {
	depth, inSearch := 0, false
	for i, line := range lines {
		if inSearch || searchLine().MatchString(line) {
			inSearch = !endLine().MatchString(line)
			continue
		}
		m := fenceLine().FindStringSubmatch(line)
		switch {
		case m == nil || len(m[1]) > len(indent) || !strings.HasPrefix(m[2], marks):
		case m[3] != "":
			depth++
		case depth == 0:
			return i
		default:
			depth--
		}
	}
	return -1
}

// enclosed reads the n lines after this one, which a fence or tag encloses.
func (s *scanner) enclosed(l label, info string, n int) {
	b := block{kind: fenced, line: s.number(), label: l}
	if n < 0 {
		b.err, s.at = errCutOff, len(s.lines)
		s.add(b)
		return
	}
	b.lines = s.lines[s.at+1 : s.at+1+n]
	s.at += n + 2
	inner := scanner{lines: b.lines, offset: b.line, within: true, last: first(l, s.last)}
	switch {
	case holdsEdits(b.lines, info):
		inner.run()
	case isDiff(info):
		inner.sketch()
	default:
		s.add(b.withCommentLabel())
	}
	for _, b := range inner.blocks {
		s.add(b)
	}
}

// holdsEdits tells a fence of edits from a file that has one as an example.
func holdsEdits(lines []string, info string) bool {
	for i, line := range lines {
		if searchLine().MatchString(line) || endLine().MatchString(line) || (i < 3 || isDiff(info)) && startsDiff(lines[i:]) {
			return true
		}
	}
	return false
}

func isDiff(info string) bool {
	language, _, _ := strings.Cut(strings.ReplaceAll(info, ":", " "), " ")
	return slices.Contains([]string{"diff", "patch", "udiff"}, strings.ToLower(language))
}
