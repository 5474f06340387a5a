package recipe

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/schema"
)

// schema takes a JSON Schema, in place or as the name of a file, and returns where it stands too.
func (r *reader) schema(n node) (json.RawMessage, node) {
	if n.Tag == "!!str" && strings.Contains(n.Value, ".") && !strings.Contains(n.Value, "{") {
		file, ok := r.fileNamed(n)
		if !ok || r.size > maxSize {
			return nil, node{}
		}
		if n, ok = r.parse(file); !ok {
			return nil, node{}
		}
	}
	if n.Kind != yaml.MappingNode {
		r.want(n, "a JSON Schema such as {type: object}, or the name of a file with one")
		return nil, node{}
	}
	r.keywords(n)
	raw := n.json()
	if _, err := schema.Compile(raw); err != nil {
		at := n
		if fault, ok := errors.AsType[*schema.Error](err); ok {
			at = n.follow(fault.Path)
		}
		r.fail(at, "invalid JSON Schema: %v", err)
	}
	return raw, n
}

// plainKeywords hold no schema.
var plainKeywords = strings.Fields(`type enum const required minimum maximum exclusiveMinimum exclusiveMaximum
	minLength maxLength minItems maxItems uniqueItems minProperties maxProperties title description default examples format $comment`)

var ownRef = regexp.MustCompile(`^#(/\$defs/[\w.-]+)?$`)

// keywords refuses any that interpreter/schema.ts lacks, and would pass over.
func (r *reader) keywords(n node) {
	if n.Kind != yaml.MappingNode { // true, false, or a fault for schema.Compile to word
		return
	}
	each := func(parts func(node) []node) func(node) {
		return func(n node) {
			for _, part := range parts(n) {
				r.keywords(part)
			}
		}
	}
	valid := readers{
		"properties": each(node.members), "$defs": each(node.members),
		"allOf": each(node.items), "anyOf": each(node.items), "oneOf": each(node.items), "prefixItems": each(node.items),
		"additionalProperties": r.keywords, "items": r.keywords, "not": r.keywords,
		"pattern": func(n node) { r.pattern(n) },
		"$ref": func(n node) {
			if !ownRef.MatchString(n.Value) {
				r.want(n, `"#/$defs/NAME" or "#"`)
			}
		},
		"$schema": func(n node) {
			if !strings.Contains(n.Value, "/2020-12/") {
				r.fail(n, "a recipe's schemas are of draft 2020-12: remove this line")
			}
		},
	}
	for _, keyword := range plainKeywords {
		valid[keyword] = func(node) {}
	}
	r.fields(n, valid)
}

// declared returns the properties that a schema names, or nil if it may mean others too.
func declared(schema node) map[string]bool {
	properties, ok := schema.get("properties")
	if !ok {
		return nil
	}
	names := map[string]bool{}
	for _, m := range properties.members() {
		names[m.key] = true
	}
	for _, m := range schema.members() {
		switch m.key {
		case "required":
			for _, item := range m.items() {
				names[item.Value] = true
			}
		case "additionalProperties", "allOf", "anyOf", "oneOf", "$ref":
			if m.Value != "false" {
				return nil
			}
		}
	}
	return names
}
