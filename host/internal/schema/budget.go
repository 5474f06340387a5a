package schema

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A proposal may bring its own schemas, and validation runs outside the sandbox.
// A few lines of $ref and anyOf can make it take exponential time, so each
// validation gets a number of steps that grows with the size of the value.
const baseSteps, stepsPerByte = 300_000, 4

var errTooCostly = errors.New("the schema takes too many steps to check this value: simplify its $ref, allOf, anyOf and oneOf")

// validator is a compiled schema that counts its steps, so it serves one
// validation at a time.
type validator struct {
	compiled *jsonschema.Schema
	steps    int
}

func (v *validator) validate(doc any, size int) (err error) {
	v.steps = baseSteps + stepsPerByte*size
	defer func() {
		if v.steps < 0 {
			_, err = recover(), errTooCostly
		}
	}()
	return v.compiled.Validate(doc)
}

// meter makes every subschema count. The library has no hook for that but
// "format", which it checks before it descends, and no way out but a panic.
func (v *validator) meter() {
	seen := map[*jsonschema.Schema]bool{}
	for queue := []*jsonschema.Schema{v.compiled}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		queue = subschemas(reflect.ValueOf(s).Elem(), queue)
		format, fanOut := s.Format, 1+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.Required)+len(s.DependentSchemas)
		s.Format = &jsonschema.Format{Validate: func(value any) error {
			if v.steps -= fanOut + width(value)*(1+len(s.PatternProperties)); v.steps < 0 {
				panic(errTooCostly)
			}
			if format == nil {
				return nil
			}
			return format.Validate(value)
		}}
		if format != nil {
			s.Format.Name = format.Name
		}
	}
}

// width is about the work of going over a value once, without descending.
func width(value any) int {
	switch v := value.(type) {
	case map[string]any:
		return len(v) / 4
	case []any:
		return len(v) / 4
	case string:
		return len(v) / 32
	case json.Number:
		return len(v) / 32
	}
	return 0
}

// subschemas appends the schemas that a value points to. It reflects, so that it
// misses no keyword, and finds the targets of $dynamicRef, which are not exported.
func subschemas(v reflect.Value, found []*jsonschema.Schema) []*jsonschema.Schema {
	switch v.Kind() {
	case reflect.Pointer:
		switch {
		case v.IsNil():
		case v.Type() == reflect.TypeFor[*jsonschema.Schema]():
			return append(found, (*jsonschema.Schema)(v.UnsafePointer()))
		case v.Type() == reflect.TypeFor[*jsonschema.DynamicRef]():
			return subschemas(v.Elem(), found)
		}
	case reflect.Interface:
		return subschemas(v.Elem(), found)
	case reflect.Struct:
		for i := range v.NumField() {
			found = subschemas(v.Field(i), found)
		}
	case reflect.Slice:
		for i := range v.Len() {
			found = subschemas(v.Index(i), found)
		}
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			found = subschemas(entries.Value(), found)
		}
	}
	return found
}
