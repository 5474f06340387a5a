package edit

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

var (
	hunkLine = lazy(`^@@ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))? *@@`)
	gitLine  = lazy(`^diff --git (\S+) (\S+)`)
	// The envelope that OpenAI's models are trained to write.
	patchLine = lazy(`^\*\*\* (Update|Add|Delete) File: *(.+)$`)
	extraLine = lazy(`^(index |(new|deleted) file mode |(old|new) mode |(dis)?similarity index |rename (from|to) |\*\*\* Move to: )`)
)

func startsDiff(lines []string) bool {
	return startsFile(lines) || hunkLine().MatchString(lines[0]) || strings.HasPrefix(lines[0], "@@ ... @@")
}

// startsFile reports whether lines begin with the header of a file's diff.
func startsFile(lines []string) bool {
	_, _, ok := fileHeader(lines)
	return ok || gitLine().MatchString(lines[0]) || patchLine().MatchString(lines[0])
}

// fileHeader reads the lines --- and +++. Since a hunk can have such lines
// too, they count only if they name files.
func fileHeader(lines []string) (from, to string, ok bool) {
	if len(lines) < 2 || !strings.HasPrefix(lines[0], "--- ") || !strings.HasPrefix(lines[1], "+++ ") {
		return "", "", false
	}
	name := func(line string) string {
		name, _, _ := strings.Cut(line[len("--- "):], "\t") // a date may follow
		name, _, _ = strings.Cut(name, " (")
		return strings.Trim(name, `" `)
	}
	from, to = name(lines[0]), name(lines[1])
	return from, to, isPath(to) || strings.HasPrefix(to, "b/")
}

// withoutSides takes off the a/ and b/ that git puts before names.
func withoutSides(from, to string) (string, string) {
	for _, side := range [][2]string{{"a/", "b/"}, {"old/", "new/"}} {
		if (from == devNull || strings.HasPrefix(from, side[0])) && (to == devNull || strings.HasPrefix(to, side[1])) {
			return strings.TrimPrefix(from, side[0]), strings.TrimPrefix(to, side[1])
		}
	}
	return from, to
}

// diff reads the diff of one file.
func (s *scanner) diff() {
	b := block{kind: diff, line: s.number()}
	from, to := s.diffHeader()
	switch b.name = to; {
	case to == "":
		b.label = first(s.heading(), s.last)
	case to == devNull:
		b.kind, b.name = removal, from
	case from == devNull:
		b.creates = true
	case from != to && isPath(from) && !strings.HasPrefix(from, to+"."): // not x.orig
		b.from = from
	}
	b.hunks, b.err = s.hunks()
	if b.kind == removal {
		b.err = nil
	} else if len(b.hunks) == 0 && !b.creates && b.from == "" {
		b.err = errors.New("it has no hunk, so it may have been cut off: send it again, complete")
	}
	s.add(b)
}

func (s *scanner) diffHeader() (from, to string) {
	if m := gitLine().FindStringSubmatch(s.lines[s.at]); m != nil {
		from, to = withoutSides(m[1], m[2])
		s.at++
	} else if m := patchLine().FindStringSubmatch(s.lines[s.at]); m != nil {
		from, to = m[2], m[2]
		switch m[1] {
		case "Add":
			from = devNull
		case "Delete":
			to = devNull
		}
		s.at++
	}
	for ; s.at < len(s.lines) && extraLine().MatchString(s.lines[s.at]); s.at++ {
		if line := s.lines[s.at]; strings.HasPrefix(line, "new file") {
			from = devNull
		} else if strings.HasPrefix(line, "deleted file") {
			to = devNull
		} else if name, ok := strings.CutPrefix(line, "*** Move to: "); ok {
			to = name
		}
	}
	if a, b, ok := fileHeader(s.lines[s.at:]); ok {
		from, to = withoutSides(a, b)
		s.at += 2
	}
	return from, to
}

// sketch reads a fence that says it is a diff, and has no header.
func (s *scanner) sketch() {
	b := block{kind: diff, line: s.offset, label: s.last}
	b.sketch = b.name == "" || b.unsure
	if b.hunks, b.err = s.hunks(); len(b.hunks) > 0 {
		s.add(b)
	}
}

func (s *scanner) hunks() (hunks []hunk, err error) {
	for {
		next := s.skipBlank(s.at)
		if next == len(s.lines) || s.endsFile(next) {
			return hunks, nil
		}
		var h hunk
		if line := s.lines[next]; strings.HasPrefix(line, "@@") {
			h, s.at = newHunk(line), next+1
		} else if len(hunks) > 0 || !s.within && !inHunk(s.lines[s.at]) {
			return hunks, nil
		}
		s.hunkBody(&h)
		if hunks = append(hunks, h); len(hunks) > maxBlocks {
			s.at = len(s.lines)
			return nil, errors.New("it is over the limit of " + strconv.Itoa(maxBlocks) + " hunks: send the whole file")
		}
		if !s.within && s.at == len(s.lines) && h.cutOff() {
			return nil, errors.New("its last hunk is shorter than its header says, so the reply may have been cut off: send it again, in a fence")
		}
	}
}

func (s *scanner) hunkBody(h *hunk) {
	start := s.at
	for ; s.at < len(s.lines) && !s.endsFile(s.at) && !strings.HasPrefix(s.lines[s.at], "@@"); s.at++ {
		line := s.lines[s.at]
		if inHunk(line) {
			h.add(line)
			continue
		}
		// This is context that lost its space, or the prose after an unfenced diff.
		if !s.within && s.at > start && s.lines[s.at-1] != "" && (h.counted() || !s.hunkGoesOn()) {
			break
		}
		if !s.within && line != "" && !s.hunkGoesOn() {
			break
		}
		h.add(" " + line)
	}
	for i := s.at - 1; i >= start && s.lines[i] == "" && !h.counted(); i-- {
		h.dropLast()
	}
}

func (s *scanner) hunkGoesOn() bool {
	next := s.skipBlank(s.at + 1)
	return next < len(s.lines) && inHunk(s.lines[next])
}

func (s *scanner) endsFile(i int) bool {
	return startsFile(s.lines[i:]) || strings.HasPrefix(s.lines[i], "*** End ") || searchLine().MatchString(s.lines[i])
}

func (s *scanner) skipBlank(i int) int {
	if n := slices.IndexFunc(s.lines[i:], func(line string) bool { return line != "" }); n >= 0 {
		return i + n
	}
	return len(s.lines)
}

func inHunk(line string) bool {
	return line != "" && strings.ContainsAny(line[:1], " +-") || strings.HasPrefix(line, `\ No newline`)
}
