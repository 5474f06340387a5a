// Package term writes for people: lines, tables, diffs and progress.
//
// Every value that passes through a Writer is escaped, so text from a plugin, a
// corpus or a proposer cannot move the cursor, reorder a line or hide in one.
// Only Writer.Raw, Writer.Stream and the format of Writer.Line are written as they are.
package term

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Writer writes to a stream that may be a terminal. Colour and wrapping are for
// terminals only. It is not safe for concurrent use.
type Writer struct {
	out     io.Writer
	columns int // 0 unless out is a terminal
	color   bool
	err     error
}

// New returns a Writer for out. NO_COLOR or TERM=dumb turns colour off.
func New(out io.Writer) *Writer {
	w := &Writer{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		w.columns = 80
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			w.columns = columns
		}
		w.color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColor(file)
	}
	return w
}

// Terminal reports whether the stream is a terminal.
func (w *Writer) Terminal() bool { return w.columns > 0 }

// Err returns the first failure to write. Nothing is written after it.
func (w *Writer) Err() error { return w.err }

// Raw writes text with no escaping.
func (w *Writer) Raw(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text)
	}
}

// Line is Printf and a line feed, with each argument escaped. An argument may be Styled.
func (w *Writer) Line(format string, args ...any) {
	escaped := make([]any, len(args))
	for i, arg := range args {
		escaped[i] = argument{w, arg}
	}
	w.Raw(fmt.Sprintf(format, escaped...) + "\n")
}

type argument struct {
	w     *Writer
	value any
}

func (a argument) Format(state fmt.State, verb rune) {
	styled, _ := a.value.(Styled)
	fmt.Fprint(state, a.w.paint(styled.Style, Escape(fmt.Sprintf(fmt.FormatString(state, verb), a.value))))
}

// Block writes text after a label. Later lines are indented as far as the first,
// so none can pass for a line of Airlock's own.
func (w *Writer) Block(label Styled, text string) {
	label.Text = Escape(label.Text)
	w.hang(w.paint(label.Style, label.Text), columnsOf(label.Text), Plain.Of(EscapeLines(strings.TrimRight(text, "\n"))))
}

// hang writes escaped text after a lead that is indent columns wide.
func (w *Writer) hang(lead string, indent int, text Styled) {
	for paragraph := range strings.SplitSeq(text.Text, "\n") {
		for _, line := range wrap(paragraph, w.columns-indent) {
			w.Raw(strings.TrimRight(lead+w.paint(text.Style, line), " ") + "\n")
			lead = spaces(indent)
		}
	}
}

// Diff writes a unified diff.
func (w *Writer) Diff(diff string) {
	for line := range strings.Lines(EscapeLines(diff)) {
		style := Plain
		switch line[0] {
		case '+':
			style = Green
		case '-':
			style = Red
		case '@':
			style = Dim
		}
		w.Raw(w.paint(style, strings.TrimSuffix(line, "\n")) + "\n")
	}
}

// JSON writes one indented value, or nothing if it cannot be encoded.
func (w *Writer) JSON(value any) error {
	encoded, err := EncodeJSON(value, "")
	if err == nil {
		w.Raw(encoded + "\n")
	}
	return err
}

// EncodeJSON gives a value as indented JSON that is safe to show. Each line but
// the first starts with margin, and the last has no line feed.
func EncodeJSON(value any, margin string) (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, "  ")
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return escapeJSON(strings.TrimSuffix(encoded.String(), "\n")), nil
}

// Stream is Raw for what is too long to hold in memory. Escaping is up to write.
func (w *Writer) Stream(write func(io.Writer) error) {
	if w.err == nil {
		w.err = write(w.out)
	}
}
