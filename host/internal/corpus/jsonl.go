package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// readJSONL stops at the first line that is not an object, since the rest is
// then likely to be in the same wrong format.
func (b *builder) readJSONL(r io.Reader) error {
	b.lenient = true
	for line, err := range textfile.Lines(b.Path, r, maxCaseMiB) {
		if err != nil {
			return err
		}
		if len(bytes.TrimSpace(line.Text)) == 0 {
			continue
		}
		if err := jsonx.Check(line.Text); err != nil || bytes.TrimSpace(line.Text)[0] != '{' {
			return b.errorAt(line.Number, explain(line.Text, err))
		}
		if err := b.add(line.Number, b.compact(line.Text)); err != nil {
			return err
		}
	}
	return nil
}

const wantJSONL = `JSONL has one object on each line, like {"input": {...}, "expected": ...}`

// lookalikes recognise, from one line, what people take for JSONL.
var lookalikes = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\[`), "this is a JSON array, but " + wantJSONL},
	{regexp.MustCompile(`^\{$|^\{.*[{\[]$`), "this is pretty-printed JSON, but " + wantJSONL},
	{regexp.MustCompile(`^\{.*\}\s*,$`), "the line ends with a comma: remove it"},
	{regexp.MustCompile(`^\{\s*['“]`), `JSON needs straight double quotes (") around keys and text`},
	{regexp.MustCompile("^```"), "this is a Markdown code fence: remove it"},
	{regexp.MustCompile(`^(#|//)`), `JSON has no comments: remove the line, or move it into a "notes" key`},
	{regexp.MustCompile(`^version https://git-lfs`), "this is a Git LFS pointer: fetch the file with git lfs pull"},
	{regexp.MustCompile(`^(---|- |\w+:( |$))`), "this looks like YAML: if it is, name the file .yaml"},
	{regexp.MustCompile(`^[^{].*[,;\t]`), "this looks like CSV or TSV: if it is, name the file .csv"},
	{regexp.MustCompile(`^[^{]`), "this is not a JSON object: " + wantJSONL},
}

// foreignWord matches values that Python and JavaScript print.
var foreignWord = regexp.MustCompile(`^(NaN|Infinity|True|False|None|undefined)\b`)

// explain says what a line is, given that it is not a JSON object.
func explain(line []byte, cause error) error {
	if errors.Is(cause, jsonx.ErrTooDeep) {
		return cause
	}
	trimmed := bytes.TrimSpace(line)
	for _, other := range lookalikes {
		if other.line.Match(trimmed) {
			return errors.New(other.advice)
		}
	}
	fault, ok := errors.AsType[*jsonx.Error](cause)
	if !ok {
		return cause
	}
	return fmt.Errorf("%w (column %d)", advise(line, fault), utf8.RuneCount(line[:fault.Offset])+1)
}

var errTrailingComma = errors.New("JSON allows no comma before a closing bracket: remove it")

// advise words a fault in text, if it is one of the usual ones.
func advise(text []byte, fault *jsonx.Error) error {
	before, after := text[:fault.Offset], text[fault.Offset:]
	switch word := foreignWord.Find(after); {
	case word != nil:
		return fmt.Errorf("JSON has no %s: write true, false, null, a number or quoted text", word)
	case bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")) && bytes.IndexAny(after, "]}") == 0:
		return errTrailingComma
	case bytes.IndexAny(after, "/#") == 0:
		return errors.New(`JSON has no comments: remove this one, or move it into a "notes" key`)
	}
	return fault
}
