package corpus

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// slot is a place in a case. Its value comes from one column, or from the slots
// under it; a table may have both, but a row may use only one.
type slot struct {
	name     string
	index    int // in a list, or -1
	shape    *typed.Shape
	required bool
	column   *column
	children []*slot
}

type column struct {
	typed.Column
	index int
	name  string
}

var indexStep = regexp.MustCompile(`^\[(\d{1,4})\]`)

// attach finds or makes the slot at a path below s, and gives it a column.
func (s *slot) attach(path string, c *column, depth int) error {
	if depth >= jsonx.MaxDepth {
		return fmt.Errorf("is nested over the limit of %d levels", jsonx.MaxDepth)
	}
	if path == "" {
		if s.column != nil {
			return fmt.Errorf("repeats the column %.60q: keep one", s.column.name)
		}
		s.column, c.Shape = c, s.shape
		return nil
	}
	name, rest, _ := cutName(path, s.shape.Fields())
	index := -1
	if step := indexStep.FindStringSubmatch(path); step != nil {
		index, _ = strconv.Atoi(step[1])
		rest = strings.TrimPrefix(path[len(step[0]):], ".")
	} else if n, err := strconv.ParseUint(name, 10, 14); err == nil && s.shape.IsList() {
		index = int(n)
	}
	next := &slot{name: name, index: index, shape: s.shape.Field(name), required: slices.Contains(s.shape.Required(), name)}
	if index >= 0 {
		next = &slot{name: strconv.Itoa(index), index: index, shape: s.shape.Item(index)}
	}
	if len(s.children) > 0 && s.isList() != (index >= 0) {
		return fmt.Errorf("and another take %.60q for both a list and an object", s.name)
	}
	if existing := s.child(next.name); existing != nil {
		next = existing
	} else {
		s.children = append(s.children, next)
	}
	return next.attach(rest, c, depth+1)
}

// arrange puts the items of every list in order.
func (s *slot) arrange() error {
	slices.SortStableFunc(s.children, func(a, b *slot) int { return cmp.Compare(a.index, b.index) })
	for i, child := range s.children {
		if s.isList() && child.index != i {
			return fmt.Errorf("%.60q has no column for item [%d]: number the items from 0, with no gap", s.name, i)
		}
		if err := child.arrange(); err != nil {
			return err
		}
	}
	return nil
}

func (s *slot) isContent() bool {
	return s.name == "input" || s.name == "expected" || s.name == "output"
}

func (s *slot) isList() bool { return len(s.children) > 0 && s.children[0].index >= 0 }

func (s *slot) child(name string) *slot {
	if i := slices.IndexFunc(s.children, func(c *slot) bool { return c.name == name }); i >= 0 {
		return s.children[i]
	}
	return nil
}

// columns yields that of s, and all under it.
func (s *slot) columns(yield func(*column) bool) {
	if s.column != nil && !yield(s.column) {
		return
	}
	for _, child := range s.children {
		for c := range child.columns {
			if !yield(c) {
				return
			}
		}
	}
}

func (s *slot) cell(cells []string) string {
	if s.column == nil || s.column.index >= len(cells) {
		return ""
	}
	return cells[s.column.index]
}

func (s *slot) filled(cells []string) bool {
	return !textfile.Blank(s.cell(cells)) || s.lastFilled(cells) >= 0
}

// lastFilled returns the index of the last child with a value, or -1.
func (s *slot) lastFilled(cells []string) int {
	for i, child := range slices.Backward(s.children) {
		if child.filled(cells) {
			return i
		}
	}
	return -1
}

func (s *slot) append(out []byte, cells []string) ([]byte, error) {
	switch cell := s.cell(cells); {
	case !textfile.Blank(cell) && s.lastFilled(cells) >= 0:
		return nil, fmt.Errorf("the row fills both the column %.60q and a part of it: keep one", s.column.name)
	case !textfile.Blank(cell):
		out, err := s.column.Append(out, cell)
		if err != nil {
			return nil, fmt.Errorf("column %.60q: %w", s.column.name, err)
		}
		return out, nil
	case len(s.children) > 0 && (s.filled(cells) || !s.required || !s.shape.Nullable()):
		return s.appendChildren(out, cells)
	case s.index >= 0 || s.required:
		return s.shape.AppendBlank(out, cell), nil
	case s.name == "input":
		return append(out, "{}"...), nil
	default: // an output
		return append(out, `""`...), nil
	}
}

// appendChildren leaves out what is blank, unless the schema requires it or it
// holds a place in a list.
func (s *slot) appendChildren(out []byte, cells []string) (_ []byte, err error) {
	brackets, children := "{}", s.children
	if s.isList() {
		brackets, children = "[]", children[:s.lastFilled(cells)+1]
	}
	out = append(out, brackets[0])
	start := len(out)
	for _, child := range children {
		if !s.isList() && !child.filled(cells) && (!child.required || !child.shape.HasBlank()) {
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		if !s.isList() {
			out = append(typed.Quote(out, child.name), ':')
		}
		if out, err = child.append(out, cells); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}
