package verify

import (
	"encoding/json"
	"testing"

	"github.com/airlock/airlock/host/internal/schema"
)

var schemas = []string{
	`{"type": "object"}`,
	`{"type": "object", "additionalProperties": false}`,
	`{"required": ["a", "b"], "properties": {"a": {"enum": ["x", "y"]}, "c": {"const": 4}, "d": {"type": ["null", "boolean"]}}}`,
	`{"type": "array", "minItems": 3, "items": {"type": "integer", "minimum": 10}}`,
	`{"type": "array", "maxItems": 0}`,
	`{"type": "array", "prefixItems": [{"type": "null"}, {"type": "number", "exclusiveMaximum": 0}]}`,
	`{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}`,
	`{"type": "string", "minLength": 200}`,
	`{"type": "string", "maxLength": 2}`,
	`{"type": "string", "pattern": "^[A-Z]{2}$", "examples": ["NO"]}`,
	`{"oneOf": [{"type": "integer"}, {"type": "string"}]}`,
	`{"$ref": "#/$defs/node", "$defs": {"node": {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}, "next": {"$ref": "#/$defs/node"}}}}}`,
}

func TestExamplesFitTheirSchemas(t *testing.T) {
	for _, text := range schemas {
		compiled, err := schema.Compile([]byte(text))
		if err == nil {
			err = compiled.Validate(example([]byte(text)))
		}
		if err != nil {
			t.Errorf("%s gave %s: %v", text, example([]byte(text)), err)
		}
	}
}

func FuzzExample(f *testing.F) {
	for _, text := range schemas {
		f.Add([]byte(text))
	}
	f.Add([]byte(`{"$ref": "#"}`))
	f.Add([]byte(`{"items": {"$ref": "#"}, "minItems": 1e99}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if got := example(text); !json.Valid(got) || len(got) > 2000*(len(text)+maxSize) {
			t.Errorf("got %.200s", got)
		}
	})
}
