package corpus

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// maxColumns is as many as a spreadsheet has.
const maxColumns = 16384

func (b *builder) readTable(r io.Reader) error {
	h := &header{builder: b, root: &slot{shape: b.shape()}, ignored: map[int]bool{}}
	h.arguments = h.root.shape.Field("input")
	table, err := textfile.OpenTable(b.Path, r, maxCaseMiB, h.known)
	if err != nil {
		return err
	}
	h.Row, h.semicolons = table.Header, table.Delimiter == ';'
	if len(h.Cells) > maxColumns {
		return b.errorAt(h.Line, fmt.Errorf("the table is over the limit of %d columns", maxColumns))
	}
	if table.Title > 0 {
		b.note("", table.Title, "what is above the header on line %d is skipped, as a title", h.Line)
	}
	if err := h.lay(); err != nil {
		return b.errorAt(h.Line, err)
	}
	var object []byte
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		if object, err = h.object(object[:0], row.Cells); err != nil {
			err = b.fault(row.Line, err)
		} else {
			err = b.add(row.Line, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// object appends a row as a case.
func (h *header) object(out []byte, cells []string) ([]byte, error) {
	if err := h.checkWidth(cells); err != nil {
		return nil, err
	}
	says := func(s *slot) bool { return s.isContent() && s.filled(cells) }
	if !h.opts.Outputs && !slices.ContainsFunc(h.root.children, says) {
		return nil, errors.New("the row has no arguments and no label: fill it in, or remove it")
	}
	out = append(out, '{')
	for _, s := range h.root.children {
		// A call may have no arguments, and an empty output is still one to grade.
		if !s.filled(cells) && s.name != "output" && (s.name != "input" || h.opts.Outputs) {
			continue
		}
		start := len(out)
		value, err := s.append(append(typed.Quote(out, s.name), ':'), cells)
		if err != nil {
			if value, err = s.asText(out[:start], cells, err); err != nil {
				return nil, err
			}
		}
		out = append(value, ',')
	}
	out[len(out)-1] = '}'
	return out, jsonx.Check(out) // for its depth
}

// checkWidth lets a row stop short only of cells that a case can do without,
// since a missing delimiter looks the same.
func (h *header) checkWidth(cells []string) error {
	for i, cell := range cells {
		if (i >= len(h.Cells) || h.Cells[i] == "" && !h.ignored[i]) && !textfile.Blank(cell) {
			return fmt.Errorf("cell %d, %.60q, is under no column name: name the column, or put quotes around a cell that holds the delimiter", i+1, cell)
		}
	}
	if len(cells) >= len(h.Cells) {
		return nil
	}
	for _, s := range h.root.children {
		if missing := s.columnFrom(len(cells)); missing != nil && s.isContent() {
			return fmt.Errorf("the row ends before the column %.60q: give it a cell for each column, even an empty one", missing.name)
		}
	}
	return nil
}

// asText takes the cell of an output as text after all, and that of a label
// which is plainly no object. An output is to be graded, however wrong, and a
// label need not be a whole output.
func (s *slot) asText(out []byte, cells []string, cause error) ([]byte, error) {
	plain := errors.Is(cause, typed.ErrNotObject)
	switch cell := s.cell(cells); {
	case textfile.Blank(cell):
	case s.name == "output", s.name == "expected" && plain:
		return typed.Quote(append(typed.Quote(out, s.name), ':'), cell), nil
	case s.name == "input" && plain:
		return nil, fmt.Errorf(`%w: name the column after its argument, or input.input if that is the argument's name`, cause)
	}
	return nil, cause
}
