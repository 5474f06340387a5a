// Package schema validates JSON against a JSON Schema that stands alone.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// baseURL stands in for the address of a schema that has none. It has a path,
// so that a relative $ref resolves to another address and is refused.
const baseURL = "airlock:///"

// maxDigits bounds the length and the exponent of a number. The validator does
// exact arithmetic, for which 1e999999 is slow and 1e9999999 is a panic.
const maxDigits = 1000

// Schema is a compiled JSON Schema, safe for concurrent use. A nil *Schema
// accepts everything.
type Schema struct {
	doc  any
	idle chan *validator
}

// Compile reads a schema, as draft 2020-12 unless its $schema names another.
// A $ref may point only inside it: no file or address is ever opened. Empty
// raw gives a nil *Schema. A schema that breaks its draft's rules gives an
// *Error.
func Compile(raw json.RawMessage) (*Schema, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	doc, err := decode(raw)
	if err != nil {
		return nil, err
	}
	v, err := newValidator(doc)
	if err != nil {
		return nil, err
	}
	s := &Schema{doc, make(chan *validator, 4*runtime.GOMAXPROCS(0))}
	s.idle <- v
	return s, nil
}

func newValidator(doc any) (*validator, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(nil)
	if err := compiler.AddResource(baseURL+"schema", doc); err != nil {
		return nil, compileError(err, doc)
	}
	compiled, err := compiler.Compile(baseURL + "schema")
	if err != nil {
		return nil, compileError(err, doc)
	}
	v := &validator{compiled: compiled}
	v.meter()
	return v, nil
}

// Validate returns an *Error if value does not fit the schema. It also refuses
// what jsonx.Decode does, numbers of over 1,000 digits, and a value that the
// schema takes too many steps to check.
func (s *Schema) Validate(value []byte) error {
	if s == nil {
		return nil
	}
	doc, err := decode(value)
	if err != nil {
		return err
	}
	var v *validator
	select {
	case v = <-s.idle:
	default:
		if v, err = newValidator(s.doc); err != nil {
			return err
		}
	}
	err = v.validate(doc, len(value))
	select {
	case s.idle <- v:
	default:
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return describe(invalid, doc)
	}
	return err
}

func decode(raw []byte) (any, error) {
	doc, err := jsonx.Decode(raw)
	if err == nil && hasHugeNumber(doc) {
		return nil, fmt.Errorf("a number is over the limit of %d digits", maxDigits)
	}
	return doc, err
}

func hasHugeNumber(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, member := range v {
			if hasHugeNumber(member) {
				return true
			}
		}
	case []any:
		for _, item := range v {
			if hasHugeNumber(item) {
				return true
			}
		}
	case json.Number:
		return isHuge(string(v))
	}
	return false
}

func isHuge(number string) bool {
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(number[i+1:])
		if err != nil || exponent < -maxDigits || exponent > maxDigits {
			return true
		}
	}
	return len(number) > maxDigits
}
