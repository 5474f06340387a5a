package contract

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Keywords by what they hold.
var (
	// wording is text for a reader, and constrains nothing.
	wording = []string{"description", "title", "examples", "deprecated", "$comment"}
	// definitions matter only where a $ref leads to them.
	definitions = []string{"$defs", "definitions"}
	// holdSchemas hold a schema or a list of them.
	holdSchemas = []string{
		"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
		"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema",
	}
	// holdNamedSchemas map names to schemas.
	holdNamedSchemas = []string{"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
)

// eachSchema visits value and every schema written inside it, in a fixed order.
func eachSchema(value any, visit func(keywords map[string]any)) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			eachSchema(item, visit)
		}
	case map[string]any:
		visit(v)
		for _, key := range holdSchemas {
			eachSchema(v[key], visit)
		}
		for _, key := range holdNamedSchemas {
			named, _ := v[key].(map[string]any)
			for _, name := range keysOf(named) {
				eachSchema(named[name], visit)
			}
		}
	}
}

// keysOf lists the keys of all the maps, sorted, once each.
func keysOf[V any](sets ...map[string]V) []string {
	var keys []string
	for _, set := range sets {
		keys = slices.AppendSeq(keys, maps.Keys(set))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// node is one place in a schema document. Its value is nil where the document
// has nothing, which as a schema accepts everything.
type node struct {
	root  any
	at    string // a JSON pointer; one name for all the places that are missing
	value any
}

const rootPointer = "#"

var (
	escapeToken   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeToken = strings.NewReplacer("~0", "~", "~1", "/")
)

func (n node) object() map[string]any {
	object, _ := n.value.(map[string]any)
	return object
}

func (n node) has(key string) bool {
	_, ok := n.object()[key]
	return ok
}

// child steps to a key of an object, or an index of an array.
func (n node) child(key string) node {
	value := n.object()[key]
	if list, ok := n.value.([]any); ok {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		}
	}
	if value == nil {
		return node{root: n.root}
	}
	return node{root: n.root, at: n.at + "/" + escapeToken.Replace(key), value: value}
}

// rebased reports whether n starts a document within the document, in which
// "#" means something else. Draft 4 spells $id without the dollar.
func (n node) rebased() bool {
	_, id := n.object()["$id"].(string)
	_, draft4 := n.object()["id"].(string)
	return (id || draft4) && n.at != rootPointer
}

// target follows n's $ref, if that is a JSON pointer into the same document.
func (n node) target() (node, bool) {
	ref, _ := n.object()["$ref"].(string)
	ref, err := url.PathUnescape(ref)
	tokens := strings.Split(ref, "/")
	if err != nil || tokens[0] != rootPointer {
		return node{}, false
	}
	t := node{root: n.root, at: rootPointer, value: n.root}
	for _, token := range tokens[1:] {
		if t = t.child(unescapeToken.Replace(token)); t.value == nil || t.rebased() {
			return node{}, false
		}
	}
	return t, true
}

// resolve replaces a $ref with what it leads to, keeping the wording beside it.
// A $ref stays if it cannot be followed, or has constraints of its own beside it.
func (n node) resolve() node {
	const maxHops = 32 // ends a loop of nothing but references
	for range maxHops {
		t, ok := n.target()
		if !ok || t.object() == nil {
			break
		}
		merged := maps.Clone(t.object())
		for key, value := range n.object() {
			switch {
			case slices.Contains(wording, key), key == "$schema", key == "$id":
				merged[key] = value
			case key == "$ref", slices.Contains(definitions, key):
			case key != "type" || spell(value) != spell(merged[key]):
				return n
			}
		}
		n = node{root: n.root, at: t.at, value: merged}
	}
	return n
}

var allTypes = []string{"array", "boolean", "integer", "null", "number", "object", "string"}

// types lists the types that n accepts. Where "number" is, "integer" is too.
func (n node) types() []string {
	if n.value == false {
		return nil
	}
	if !n.has("type") {
		return allTypes
	}
	names, ok := n.object()["type"].([]any)
	if !ok {
		names = []any{n.object()["type"]}
	}
	return slices.DeleteFunc(slices.Clone(allTypes), func(t string) bool {
		return !slices.Contains(names, any(t)) && (t != "integer" || !slices.Contains(names, any("number")))
	})
}

// values spells the values to which enum and const limit n. It is nil without them.
func (n node) values() map[string]bool {
	var set map[string]bool
	if list, ok := n.object()["enum"].([]any); ok {
		set = setOf(list)
	}
	if !n.has("const") {
		return set
	}
	if only := spell(n.object()["const"]); set == nil || set[only] {
		return map[string]bool{only: true}
	}
	return map[string]bool{}
}

func (n node) required() map[string]bool {
	list, _ := n.object()["required"].([]any)
	set := map[string]bool{}
	for _, item := range list {
		if name, ok := item.(string); ok {
			set[name] = true
		}
	}
	return set
}
