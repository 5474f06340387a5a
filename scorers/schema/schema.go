// Package schema checks values against JSON Schemas inside a plugin. It is apart
// from the scorers because its library is large and slow to initialise.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/airlock/airlock/scorers/value"
)

// prepared holds what [Prepare] compiled, by canonical JSON.
var prepared = map[string]*jsonschema.Schema{}

// Prepare compiles a schema once and for all. Call it from an initialiser, since
// nothing that a call compiles is kept. A bad schema is left for [Check] to report.
func Prepare(raw json.RawMessage) {
	if compiled, err := compile(raw); err == nil {
		prepared[string(value.Canonical(raw))] = compiled
	}
}

func compile(raw json.RawMessage) (*jsonschema.Schema, error) {
	if compiled, ok := prepared[string(value.Canonical(raw))]; ok {
		return compiled, nil
	}
	const url = "airlock:///schema" // with a path, so that a relative $ref is another address
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(nil) // a $ref opens no file or address
	if err := compiler.AddResource(url, value.Decode(raw)); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

// maxWorded is how many problems [Check] puts into words, which is slow.
const maxWorded = 100

// Check counts what is wrong with a JSON value, and words the first of those
// problems. The error is for a bad schema.
func Check(schema, raw json.RawMessage) (problems []string, total int, err error) {
	invalid, err := validate(schema, value.Decode(raw))
	if errors.Is(err, errHuge) {
		return []string{err.Error()}, 1, nil
	}
	all := causes(nil, invalid, func(jsonschema.ErrorKind) bool { return true })
	for _, e := range all[:min(len(all), maxWorded)] {
		problems = append(problems, value.Clip(e.Error()))
	}
	slices.Sort(problems)
	return problems, len(all), err
}

// A Violation is a place where a value breaks a schema.
type Violation struct {
	Path    value.Path
	Missing bool     // it is required, and not there
	Types   []string // those allowed, if it has another
	Reason  string
}

// maxViolations bounds the work of [Violations].
const maxViolations = 1000

// Violations is [Check] for a caller that would mend v, a value from value.Decode.
// A value that fits no alternative of an anyOf or oneOf is one violation.
func Violations(schema json.RawMessage, v any) (found []Violation, err error) {
	invalid, err := validate(schema, v)
	if errors.Is(err, errHuge) {
		return []Violation{{Reason: err.Error()}}, nil
	}
	all := causes(nil, invalid, needsAll)
	for _, e := range all[:min(len(all), maxViolations)] {
		found = append(found, violationsOf(e, locate(e.InstanceLocation, v))...)
	}
	slices.SortFunc(found, func(a, b Violation) int {
		return cmp.Or(slices.CompareFunc(a.Path, b.Path, compareSteps), cmp.Compare(a.Reason, b.Reason))
	})
	return found, err
}

func compareSteps(a, b value.Step) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
}

func needsAll(k jsonschema.ErrorKind) bool {
	switch k.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return true
	}
	return false
}

func violationsOf(e *jsonschema.ValidationError, at value.Path) []Violation {
	each := func(keys []string, v Violation) (list []Violation) {
		for _, key := range keys {
			v.Path = append(slices.Clip(at), value.Step{Key: key})
			list = append(list, v)
		}
		return list
	}
	alone := jsonschema.ValidationError{ErrorKind: e.ErrorKind}
	v := Violation{Path: at, Reason: value.Clip(strings.TrimPrefix(alone.Error(), "at '': "))}
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, Violation{Missing: true})
	case *kind.DependentRequired:
		return each(k.Missing, Violation{Missing: true})
	case *kind.AdditionalProperties:
		return each(k.Properties, Violation{Reason: "the schema does not allow it"})
	case *kind.Type:
		v.Types = k.Want
	}
	return []Violation{v}
}

// locate needs the value to tell an index from a key made of digits.
func locate(pointer []string, v any) (p value.Path) {
	for _, part := range pointer {
		s := value.Step{Key: part}
		if _, ok := v.([]any); ok {
			index, _ := strconv.Atoi(part) // the library wrote it
			s = value.Step{Index: index, InList: true}
		}
		v, _ = s.In(v)
		p = append(p, s)
	}
	return p
}

// maxDigits bounds the length and exponent of a number, because the library
// does exact arithmetic on it.
const maxDigits = 1000

var errHuge = fmt.Errorf("a number is over the limit of %d digits", maxDigits)

func validate(schema json.RawMessage, v any) (*jsonschema.ValidationError, error) {
	compiled, err := compile(schema)
	if err != nil {
		return nil, err
	}
	if hasHugeNumber(v) {
		return nil, errHuge
	}
	err = compiled.Validate(v)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return invalid, nil
	}
	return nil, err
}

// causes appends the innermost causes of e, as far as it may descend.
func causes(list []*jsonschema.ValidationError, e *jsonschema.ValidationError, descend func(jsonschema.ErrorKind) bool) []*jsonschema.ValidationError {
	if e == nil {
		return list
	}
	if len(e.Causes) == 0 || !descend(e.ErrorKind) {
		return append(list, e)
	}
	for _, cause := range e.Causes {
		list = causes(list, cause, descend)
	}
	return list
}

func hasHugeNumber(v any) bool {
	if n, ok := v.(json.Number); ok {
		_, exponent, _ := strings.Cut(strings.ToLower(string(n)), "e")
		power, _ := strconv.Atoi(exponent) // 0 if there is none, and the nearest int on overflow
		return len(n) > maxDigits || power > maxDigits || power < -maxDigits
	}
	for _, child := range value.Children(v) {
		if hasHugeNumber(child) {
			return true
		}
	}
	return false
}
