package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// Row is one row of a table.
type Row struct {
	// Line is where the row starts.
	Line int
	// Cells are without their quotes. A line break in one is always "\n".
	Cells []string
}

// Blank reports whether a cell shows nothing.
func Blank(cell string) bool { return strings.TrimSpace(cell) == "" }

// Filled counts the cells that are not blank.
func (r Row) Filled() (n int) {
	for _, cell := range r.Cells {
		if !Blank(cell) {
			n++
		}
	}
	return n
}

// dialect is how a table was saved.
type dialect struct {
	delimiter byte
	padded    bool // space around a cell is layout, unless it is in quotes
}

// rows streams the rows of r that are not blank. encoding/csv will not do: it
// has no limit on a row, and it either refuses a bare quote (a 5" nail) or lets
// one that is never closed swallow the rows below.
func (d dialect) rows(name string, r io.Reader, limitMiB int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		s := splitter{dialect: d}
		for line, err := range Lines(name, r, limitMiB) {
			if err != nil {
				yield(Row{}, err)
				return
			}
			if err := s.add(line, limitMiB); err != nil {
				yield(Row{}, fmt.Errorf("%s:%d: %w", name, s.row.Line, err))
				return
			}
			if !s.open && s.row.Filled() > 0 && !yield(Row{s.row.Line, slices.Clone(s.row.Cells)}, nil) {
				return
			}
		}
		if s.open {
			yield(Row{}, fmt.Errorf(`%s:%d: a quote in this row is never closed: close it, and write a quote inside a cell as ""`, name, s.row.Line))
		}
	}
}

// splitter gathers the cells of a row from one line or more.
type splitter struct {
	dialect
	row    Row
	size   int
	open   bool   // the last line ended inside quotes
	quoted []byte // what they hold so far
}

func (s *splitter) add(line Line, limitMiB int) error {
	if !s.open {
		s.row, s.size = Row{line.Number, s.row.Cells[:0]}, -1
	}
	if s.size += len(line.Text) + 1; s.size > limitMiB<<20 {
		return fmt.Errorf("the row is over the limit of %d MiB: is a quote never closed?", limitMiB)
	}
	for rest, more := line.Text, true; more; {
		var err error
		if rest, more, err = s.cell(rest); err != nil {
			return err
		}
	}
	return nil
}

// cell takes one cell from text. more is whether a delimiter follows it.
func (s *splitter) cell(text []byte) (rest []byte, more bool, err error) {
	resumed, inside := s.open, text
	if !resumed {
		if s.padded {
			inside = bytes.TrimLeft(text, " ")
		}
		if !bytes.HasPrefix(inside, []byte(`"`)) {
			return s.bare(text)
		}
		s.quoted, inside = s.quoted[:0], inside[1:]
	}
	after := s.toClosingQuote(inside)
	if s.open {
		return nil, false, nil
	}
	trailing, rest, more := bytes.Cut(after, []byte{s.delimiter})
	switch {
	case len(bytes.TrimSpace(trailing)) == 0:
		s.row.Cells = append(s.row.Cells, string(s.quoted))
		return rest, more, nil
	case s.delimiter == '\t' && !resumed: // many TSV files quote nothing
		return s.bare(text)
	}
	return nil, false, errors.New(`text follows a cell's closing quote: put quotes around the whole cell, and write a quote inside it as ""`)
}

func (s *splitter) bare(text []byte) (rest []byte, more bool, err error) {
	cell, rest, more := bytes.Cut(text, []byte{s.delimiter})
	if s.padded {
		cell = bytes.TrimSpace(cell)
	}
	s.row.Cells = append(s.row.Cells, string(cell))
	return rest, more, nil
}

// toClosingQuote returns what follows the quote, or else sets s.open.
func (s *splitter) toClosingQuote(text []byte) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte(`"`))
		s.quoted, s.open = append(s.quoted, before...), !found
		switch {
		case !found:
			s.quoted = append(s.quoted, '\n')
			return nil
		case !bytes.HasPrefix(after, []byte(`"`)):
			return after
		}
		s.quoted, text = append(s.quoted, '"'), after[1:]
	}
}
