package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// jsonlRecords streams the objects of a JSONL file. It stops at the first line
// that is not one, since the rest is then likely to be in the same wrong format.
func jsonlRecords(path string, r io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for line, err := range textfile.Lines(path, r, host.MaxInput>>20) {
			if err != nil {
				yield(record{}, err)
				return
			}
			if len(bytes.TrimSpace(line.Text)) == 0 {
				continue
			}
			fields, err := objectFields(line.Text)
			if err != nil {
				yield(record{}, fmt.Errorf("%s:%d: %w", path, line.Number, err))
				return
			}
			if !yield(record{line.Number, fields}, nil) {
				return
			}
		}
	}
}

// objectFields lists an object's members in order, repeated keys included.
func objectFields(line []byte) ([]field, error) {
	if err := jsonx.Check(line); err != nil || bytes.TrimSpace(line)[0] != '{' {
		return nil, explain(line, err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, line); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(&compact)
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	var fields []field
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		f := field{key: fmt.Sprint(key)}
		if err := decoder.Decode(&f.value); err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

const wantJSONL = `a corpus has one object on each line, like {"input": {...}, "expected": ...}`

// lookalikes recognise, from one line, what people take for JSONL.
var lookalikes = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\[`), "this is a JSON array, but " + wantJSONL + ": convert it with jq -c '.[]'"},
	{regexp.MustCompile(`^\{$|^\{.*[{\[]$`), "this is pretty-printed JSON, but " + wantJSONL + ": convert it with jq -c ."},
	{regexp.MustCompile(`^\{.*\}\s*,$`), "the line ends with a comma: remove it"},
	{regexp.MustCompile(`^\{\s*['“]`), `JSON needs straight double quotes (") around keys and text`},
	{regexp.MustCompile("^```"), "this is a Markdown code fence: remove it"},
	{regexp.MustCompile(`^(#|//)`), `JSONL has no comments: remove the line, or move it into a "notes" key`},
	{regexp.MustCompile(`^version https://git-lfs`), "this is a Git LFS pointer: fetch the file with git lfs pull"},
	{regexp.MustCompile(`^(---|- |\w+:( |$))`), "this looks like YAML, but " + wantJSONL},
	{regexp.MustCompile(`^[^{].*[,;\t]`), "this looks like CSV or TSV, but " + wantJSONL},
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
	before, after := line[:fault.Offset], line[fault.Offset:]
	if word := foreignWord.Find(after); word != nil {
		cause = fmt.Errorf("JSON has no %s: write true, false, null, a number or quoted text", word)
	} else if bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")) && bytes.IndexAny(after, "]}") == 0 {
		cause = errors.New("JSON allows no comma before a closing bracket: remove it")
	}
	return fmt.Errorf("%w (column %d)", cause, utf8.RuneCount(before)+1)
}
