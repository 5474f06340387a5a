package term

import (
	"fmt"
	"strings"
)

const (
	gap     = 2  // columns before each cell
	maxCell = 64 // columns in a cell that is not the last of its row
	minLast = 36 // with fewer columns left, a long last cell goes on the next line
)

// Table is rows of cells. Give every row, and the header, as many.
type Table struct {
	Header []string // may be nil
	rows   [][]Styled
	notes  map[int][][]Styled // by the row that they follow
}

// Add adds a row. A cell may be Styled; a float64 gets three decimals.
func (t *Table) Add(cells ...any) {
	row := make([]Styled, len(cells))
	for i, cell := range cells {
		switch cell := cell.(type) {
		case Styled:
			row[i] = cell
		case float64:
			row[i].Text = fmt.Sprintf("%.3f", cell)
		default:
			row[i].Text = fmt.Sprint(cell)
		}
		if i < len(cells)-1 {
			row[i].Text = Clip(row[i].Text, maxCell)
		} else {
			row[i].Text = Escape(row[i].Text)
		}
	}
	t.rows = append(t.rows, row)
}

// Note adds a line under the last row, outside the columns. It is not wrapped.
func (t *Table) Note(parts ...Styled) {
	if t.notes == nil {
		t.notes = map[int][][]Styled{}
	}
	t.notes[t.Len()-1] = append(t.notes[t.Len()-1], parts)
}

// Len is the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Table writes a table, indented, or nothing if it has no rows. Columns of
// numbers are aligned right, and on a terminal the last column wraps.
func (w *Writer) Table(t Table) {
	if t.Len() == 0 {
		return
	}
	rows := t.rows
	if t.Header != nil {
		header := make([]Styled, len(t.Header))
		for i, name := range t.Header {
			header[i] = Dim.Of(Escape(name))
		}
		rows = append([][]Styled{header}, rows...)
	}
	columns := make([]column, len(rows[0]))
	for i := range columns {
		columns[i].right = t.numeric(i)
		for _, row := range rows {
			columns[i].width = max(columns[i].width, columnsOf(row[i].Text))
		}
	}
	for i, row := range rows {
		w.row(columns, row)
		for _, note := range t.notes[i-(len(rows)-t.Len())] {
			w.note(note)
		}
	}
}

func (w *Writer) note(parts []Styled) {
	line := spaces(3 * gap)
	for _, part := range parts {
		line += w.paint(part.Style, Escape(part.Text))
	}
	w.Raw(line + "\n")
}

type column struct {
	width int
	right bool
}

func (t *Table) numeric(column int) bool {
	for _, row := range t.rows {
		if strings.Trim(row[column].Text, "0123456789+-.,") != "" {
			return false
		}
	}
	return true
}

func (w *Writer) row(columns []column, cells []Styled) {
	line, used := "", 0
	for i, c := range columns {
		line, used = line+spaces(gap), used+gap
		text, padding := w.paint(cells[i].Style, cells[i].Text), spaces(c.width-columnsOf(cells[i].Text))
		switch {
		case c.right:
			line += padding + text
		case i == len(columns)-1:
			if room := w.columns - used; w.Terminal() && room < min(columnsOf(cells[i].Text), minLast) {
				w.Raw(strings.TrimRight(line, " ") + "\n")
				line, used = spaces(3*gap), 3*gap
			}
			w.hang(line, used, cells[i])
			return
		default:
			line += text + padding
		}
		used += c.width
	}
	w.Raw(strings.TrimRight(line, " ") + "\n")
}
