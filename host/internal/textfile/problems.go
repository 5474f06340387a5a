package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxProblems is about what fits on a screen.
const maxProblems = 10

// Problems collects the first few faults of some files, so that a person can
// fix several in one go. The zero value is empty.
type Problems struct {
	list []problem
	more bool
}

type problem struct {
	file    string
	line    int
	message string
}

// Add records a fault, unless it is there already.
func (p *Problems) Add(file string, line int, format string, args ...any) {
	next := problem{file, line, fmt.Sprintf(format, args...)}
	switch {
	case slices.Contains(p.list, next):
	case len(p.list) < maxProblems:
		p.list = append(p.list, next)
	default:
		p.more = true
	}
}

// Err returns nil, or an error with a "file:line: message" line for each fault.
func (p *Problems) Err() error {
	if len(p.list) == 0 {
		return nil
	}
	slices.SortStableFunc(p.list, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	})
	var lines []string
	for _, each := range p.list {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", each.file, each.line, each.message))
	}
	if p.more {
		lines = append(lines, "and more: fix these first")
	}
	return errors.New(strings.Join(lines, "\n"))
}
