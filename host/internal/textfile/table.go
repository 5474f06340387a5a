package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// The header must be among the first rows, and start in the first bytes.
const (
	headRows  = 20
	headBytes = 64 << 10
)

// Table is a CSV or TSV file whose header has been found.
type Table struct {
	// Header has no space around its cells. It may have unnamed ones.
	Header    Row
	Delimiter byte
	// Title is the first line that was skipped above the header, or 0.
	Title int
	// Rows streams the rows under the header, once. It leaves out blank ones, and
	// repeats of the header. A row may have more or fewer cells than the header.
	Rows iter.Seq2[Row, error]
}

// sepLine is how Excel is told the delimiter.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([^\w\s"\x80-\x{10ffff}]|\t)"?[,;\t ]*\n`)

// OpenTable finds the delimiter and the header of r, by which of them give the
// most column names that known accepts. A row may be up to limitMiB.
func OpenTable(name string, r io.Reader, limitMiB int, known func(column string) bool) (*Table, error) {
	decoded, err := Decode(r)
	if err != nil {
		return nil, Unreadable(name, err)
	}
	text := bufio.NewReaderSize(decoded, headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, Unreadable(name, err)
	}
	delimiters := ",;\t|"
	if strings.Contains(strings.ToLower(name), ".tsv") {
		delimiters = "\t,;|"
	}
	if sep := sepLine.FindSubmatch(head); sep != nil {
		delimiters = string(sep[1])
		copy(sep[0], bytes.Repeat([]byte(" "), len(sep[0])-1)) // blank, so that it still counts as a line
	}
	var best layout
	for i, delimiter := range []byte(delimiters) {
		if l := layoutOf(head, delimiter, known); i == 0 || l.beats(best) {
			best = l
		}
	}
	if best.header.Line == 0 {
		for _, err := range best.rows(name, text, limitMiB) {
			return nil, cmp.Or(err, fmt.Errorf("%s:1: the header does not end in the first %d KiB", name, headBytes>>10))
		}
		return nil, fmt.Errorf("%s:1: the table is empty: it needs a row of column names, and rows under it", name)
	}
	return &Table{best.header, best.delimiter, best.title, best.body(name, text, limitMiB)}, nil
}

// layout is one guess at how a table is laid out.
type layout struct {
	dialect
	header Row
	title  int
	known  int // names in the header
}

func (l layout) beats(other layout) bool {
	return cmp.Or(cmp.Compare(l.known, other.known), cmp.Compare(l.header.Filled(), other.header.Filled())) > 0
}

// layoutOf takes the first row as the header, unless a later one has more known
// names. One known name may be chance, so it passes over only rows of one cell.
func layoutOf(head []byte, delimiter byte, known func(string) bool) layout {
	l := layout{dialect: dialect{delimiter: delimiter}}
	if len(head) == headBytes {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	first, widest, count := 0, 0, 0
	for row, err := range (dialect{delimiter, true}).rows("", bytes.NewReader(head), 1) {
		if count++; err != nil || count > headRows {
			break
		}
		names := 0
		for i, cell := range row.Cells {
			if row.Cells[i] = strings.TrimSpace(cell); !Blank(cell) && known(row.Cells[i]) {
				names++
			}
		}
		if first == 0 || names > l.known && l.known < 2 && (names > 1 || widest == 1) {
			l.header, l.known, l.title = row, names, first
		}
		first, widest = cmp.Or(first, row.Line), max(widest, row.Filled())
	}
	if l.header.Line > 0 {
		header := bytes.Split(head, []byte("\n"))[l.header.Line-1]
		l.padded = bytes.Contains(header, []byte{delimiter, ' '}) || bytes.Contains(header, []byte{' ', delimiter})
	}
	return l
}

func (l layout) body(name string, r io.Reader, limitMiB int) iter.Seq2[Row, error] {
	isName := func(cell, name string) bool { return strings.TrimSpace(cell) == name }
	return func(yield func(Row, error) bool) {
		for row, err := range l.rows(name, r, limitMiB) {
			// With one column, a repeat of the header could as well be a value.
			repeat := len(row.Cells) > 1 && slices.EqualFunc(row.Cells, l.header.Cells, isName)
			if (err != nil || row.Line > l.header.Line && !repeat) && !yield(row, err) {
				return
			}
		}
	}
}
