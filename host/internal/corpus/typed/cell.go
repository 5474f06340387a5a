package typed

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// Column reads the cells of one column, from the top down. It remembers how
// they wrote numbers, so that a change of convention is refused.
type Column struct {
	Shape *Shape
	// Semicolons is whether the table is delimited by them, as it is where the
	// decimal mark is a comma.
	Semicolons bool

	mark byte // the decimal mark, once a cell has shown it
	// These say what the cells with no type were like: 01234, 1234, text, other JSON.
	code, integer, text, other bool
}

// Mixed reports whether, for want of a type, some cells were read as text and some not.
func (c *Column) Mixed() bool { return c.text && c.other }

var (
	sheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}
	meantAsJSON = regexp.MustCompile(`^(\{\s*['"“]|\[\s*['"“{])`)
	isoDate     = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

// Append appends a cell that is not blank, as JSON.
func (c *Column) Append(out []byte, cell string) ([]byte, error) {
	return c.value(out, cell, c.Shape)
}

func (c *Column) value(out []byte, cell string, shape *Shape) ([]byte, error) {
	word, k := strings.TrimSpace(cell), shape.allowed()
	// ="01234" is how a spreadsheet is told to keep a value as text.
	if kept, ok := quotedText(strings.TrimPrefix(word, "=")); ok && word[0] == '=' {
		if k == 0 || k&text != 0 {
			return Quote(out, kept), nil
		}
		word = kept
	}
	switch {
	case slices.Contains(sheetErrors, word):
		return nil, fmt.Errorf("%s is a spreadsheet's error: mend the formula, or empty the cell", word)
	case k&fraction == 0 && lostDigits(word):
		return nil, fmt.Errorf("%q looks like a long number that a spreadsheet rounded: format the column as text, and enter its values again", word)
	case k&^null == text && shape.date && !isoDate.MatchString(word) && word != "null":
		return nil, fmt.Errorf("%.60q is not a date as the schema wants one: write it like 2025-01-31", word)
	case k == text:
		return Quote(out, cell), nil
	case k == 0:
		return c.untyped(out, cell, word)
	case k&text != 0:
		return textUnless(out, cell, word, k), nil
	}
	return c.notText(out, word, shape)
}

// untyped refuses what it would have to guess.
func (c *Column) untyped(out []byte, cell, word string) ([]byte, error) {
	const fix = "give the column a type in the schema"
	if digits(word) {
		padded := len(word) > 1 && word[0] == '0'
		if c.code, c.integer = c.code || padded, c.integer || !padded; c.code && c.integer {
			return nil, fmt.Errorf("some cells have a leading zero, so %.60s could be text or a number: %s", word, fix)
		}
	}
	if c.Semicolons && commaNumber.MatchString(word) {
		return nil, fmt.Errorf("%.60q could be text or a number: %s", word, fix)
	}
	spelt := spelling(word)
	c.text, c.other = c.text || spelt == 0, c.other || spelt&^null != 0
	if (strings.HasPrefix(word, "{") || strings.HasPrefix(word, "[")) && meantAsJSON.MatchString(word) {
		return compact(out, word)
	}
	return textUnless(out, cell, word, ^kinds(0)), nil
}

// textUnless takes a cell as text, unless it is the JSON of another kind in k.
// Such a cell is text after all if it is in quotes.
func textUnless(out []byte, cell, word string, k kinds) []byte {
	if inner, ok := quotedText(word); ok && (inner == "" || spelling(inner)&k != 0) {
		return Quote(out, inner)
	}
	switch spelt := spelling(word); {
	case spelt&k == 0:
		return Quote(out, cell)
	case spelt == boolean:
		return append(out, strings.ToLower(word)...)
	}
	out, _ = compact(out, word) // spelling has checked it
	return out
}

// spelling returns the kind of JSON that word is, or 0 for text.
func spelling(word string) kinds {
	switch {
	case word == "":
		return 0
	case word == "null":
		return null
	case len(word) <= len("false") && (strings.EqualFold(word, "true") || strings.EqualFold(word, "false")): // "ſ" folds to "s"
		return boolean
	case !strings.ContainsAny(word[:1], "[{-0123456789") || jsonx.Check([]byte(word)) != nil:
		return 0
	case word[0] == '[':
		return list
	case word[0] == '{':
		return object
	case strings.ContainsAny(word, ".eE"):
		return fraction
	}
	return integer
}

func quotedText(word string) (string, bool) {
	var inner string
	ok := strings.HasPrefix(word, `"`) && json.Unmarshal([]byte(word), &inner) == nil
	return inner, ok
}

func compact(out []byte, word string) ([]byte, error) {
	if err := jsonx.Check([]byte(word)); err != nil {
		return nil, fmt.Errorf("%.60q: %w", word, err)
	}
	buffer := bytes.NewBuffer(out)
	err := json.Compact(buffer, []byte(word))
	return buffer.Bytes(), err
}

var truths = map[string]string{
	"true": "true", "yes": "true", "y": "true", "t": "true", "on": "true", "1": "true", "wahr": "true", "vrai": "true", "verdadero": "true",
	"false": "false", "no": "false", "n": "false", "f": "false", "off": "false", "0": "false", "falsch": "false", "faux": "false", "falso": "false",
}

// ErrNotObject is the cause of an error for plain text where an object belongs.
var ErrNotObject = errors.New("is not a JSON object")

func (c *Column) notText(out []byte, word string, shape *Shape) ([]byte, error) {
	k := shape.allowed()
	truth, isTruth := truths[strings.ToLower(word)]
	switch {
	case strings.EqualFold(word, "null"):
		return append(out, "null"...), nil
	case k&list != 0 && strings.HasPrefix(word, "["), k&object != 0 && strings.HasPrefix(word, "{"):
		return compact(out, word)
	case k&boolean != 0 && isTruth && (k&number == 0 || !digits(word)):
		return append(out, truth...), nil
	case k&number != 0 && (k&list == 0 || spelling(word)&number != 0):
		return c.number(out, word, k)
	case k&list != 0:
		return c.list(out, word, shape)
	case k&object != 0:
		return nil, fmt.Errorf("%.60q %w", word, ErrNotObject)
	case k&boolean != 0:
		return nil, fmt.Errorf("%.60q is not true or false", word)
	}
	return nil, fmt.Errorf("%.60q is not null, which is all that the schema allows", word)
}

// list cuts a cell at the first of a line break, "|", ";" and "," that it has.
func (c *Column) list(out []byte, word string, shape *Shape) ([]byte, error) {
	parts := []string{word}
	for _, separator := range []string{"\n", "|", ";", ","} {
		if strings.Contains(word, separator) {
			parts = strings.Split(word, separator)
			break
		}
	}
	if shape.Item(0).allowed()&list != 0 && shape.Item(0).allowed()&text == 0 {
		return nil, fmt.Errorf("%.60q is not a list of lists: write it as JSON", word)
	}
	if c.Semicolons && shape.Item(0).allowed()&fraction != 0 && commaNumber.MatchString(word) {
		return nil, fmt.Errorf("%.60q could be one number or two: write the list as JSON", word)
	}
	out = append(out, '[')
	for i, part := range slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }) {
		if i > 0 {
			out = append(out, ',')
		}
		var err error
		if out, err = c.value(out, strings.TrimSpace(part), shape.Item(i)); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}
