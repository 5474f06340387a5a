package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Bounds on a message, which may quote a value of any size.
const (
	maxFaults = 3
	maxRunes  = 240
)

var (
	english    = message.NewPrinter(language.English)
	identifier = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`)
)

// Error lists the first few faults of a value on one line, such as
// "$.items[2].price: got string, want number". The same value always gives
// the same message.
type Error struct {
	// Path holds the keys and indexes that lead to the first fault.
	Path    []string
	Message string
}

func (e *Error) Error() string { return e.Message }

func compileError(err error, doc any) error {
	if meta, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](meta.Err); ok {
			return describe(invalid, doc)
		}
	}
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("it refers to %.200q, but a schema must stand alone: copy that part into $defs",
			strings.TrimPrefix(load.URL, baseURL))
	}
	return errors.New(oneLine(strings.ReplaceAll(err.Error(), baseURL+"schema", "")))
}

func describe(root *jsonschema.ValidationError, doc any) *Error {
	faults := leaves(nil, root, doc)
	slices.SortFunc(faults, func(a, b Error) int { return cmp.Compare(a.Message, b.Message) })
	faults = slices.CompactFunc(faults, func(a, b Error) bool { return a.Message == b.Message })
	var parts []string
	for _, fault := range faults[:min(len(faults), maxFaults)] {
		parts = append(parts, fault.Message)
	}
	if more := len(faults) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return &Error{faults[0].Path, strings.Join(parts, "; ")}
}

// leaves appends the faults under e that say something of their own.
func leaves(faults []Error, e *jsonschema.ValidationError, doc any) []Error {
	switch e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		if len(e.Causes) > 0 {
			for _, cause := range e.Causes {
				faults = leaves(faults, cause, doc)
			}
			return faults
		}
	}
	text := oneLine(jsonPath(e.InstanceLocation, doc)) + ": " + oneLine(reason(e, doc))
	return append(faults, Error{e.InstanceLocation, text})
}

func reason(e *jsonschema.ValidationError, doc any) string {
	switch k := e.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		slices.Sort(k.Properties)
	case *kind.FalseSchema:
		return "not allowed"
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return "fits no alternative (" + alternatives(e, doc) + ")"
		}
	}
	return e.ErrorKind.LocalizedString(english)
}

// alternatives says why each branch of an anyOf or oneOf failed.
func alternatives(e *jsonschema.ValidationError, doc any) string {
	here := jsonPath(e.InstanceLocation, doc) + ": "
	var reasons []string
	for _, cause := range e.Causes {
		reasons = append(reasons, strings.TrimPrefix(describe(cause, doc).Message, here))
	}
	return strings.Join(reasons, " | ")
}

// jsonPath needs the document to tell an index from a key made of digits.
func jsonPath(steps []string, doc any) string {
	path := "$"
	for _, step := range steps {
		if array, ok := doc.([]any); ok {
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(array) {
				path, doc = path+"["+step+"]", array[i]
				continue
			}
		}
		object, _ := doc.(map[string]any)
		doc = object[step]
		if identifier.MatchString(step) {
			path += fmt.Sprintf(".%.60s", step)
		} else {
			path += fmt.Sprintf("[%.60q]", step)
		}
	}
	return path
}

// oneLine makes text short and safe to print. It cuts the middle, because a
// message ends with the rule that was broken.
func oneLine(text string) string {
	if runes := []rune(text); len(runes) > maxRunes {
		text = string(runes[:maxRunes/2]) + "…" + string(runes[len(runes)-maxRunes/2:])
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
