package typed

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Field returns the shape of a property.
func (s *Shape) Field(name string) *Shape {
	if declared := s.child("properties", name); declared != nil {
		return declared
	}
	if s != nil && s.caseless {
		return s.child("properties", strings.ToLower(strings.TrimSpace(name)))
	}
	return s.child("additionalProperties", "")
}

// Item returns the shape of an item of a list.
func (s *Shape) Item(i int) *Shape {
	for _, tuple := range []string{"prefixItems", "items"} {
		if declared := s.child(tuple, strconv.Itoa(i)); declared != nil {
			return declared
		}
	}
	return s.child("items", "")
}

// child remembers only the shapes that exist, so that the schema bounds its memory.
func (s *Shape) child(keyword, name string) *Shape {
	if s == nil {
		return nil
	}
	if known, ok := s.children[child{keyword, name}]; ok {
		return known
	}
	var schemas []any
	for _, part := range s.parts {
		schema := part[keyword]
		if name != "" {
			schema = member(schema, name)
		}
		if schema != nil {
			schemas = append(schemas, schema)
		}
	}
	shape := newShape(s.root, schemas)
	if shape != nil {
		s.children[child{keyword, name}] = shape
	}
	return shape
}

// Fields lists the properties that the schema names, sorted.
func (s *Shape) Fields() []string {
	if s == nil {
		return nil
	}
	if s.fields != nil {
		return s.fields
	}
	names := slices.Clone(s.required)
	for _, part := range s.parts {
		properties, _ := part["properties"].(map[string]any)
		names = slices.AppendSeq(names, maps.Keys(properties))
	}
	slices.Sort(names)
	s.fields = slices.Compact(names)
	return s.fields
}

// Required lists the properties that an object must have.
func (s *Shape) Required() []string {
	if s == nil {
		return nil
	}
	return s.required
}

// Closed reports whether an object may have no properties but its Fields.
func (s *Shape) Closed() bool { return s != nil && s.closed }

// IsList reports whether the value is a list, if it is not null.
func (s *Shape) IsList() bool { return s.allowed()&^null == list }

// Nullable reports whether the schema names null as a type.
func (s *Shape) Nullable() bool { return s.allowed()&null != 0 }

// HasBlank reports whether an empty cell can stand for a value of this shape.
func (s *Shape) HasBlank() bool { return s.allowed()&(null|text|list|object) != 0 }

// AppendBlank appends that value, or else null. As text, a cell keeps its spaces.
func (s *Shape) AppendBlank(out []byte, cell string) []byte {
	switch k := s.allowed(); {
	case k&null != 0, !s.HasBlank():
		return append(out, "null"...)
	case k&text != 0:
		return Quote(out, cell)
	case k&list != 0:
		return append(out, "[]"...)
	}
	return append(out, "{}"...)
}

func (s *Shape) allowed() kinds {
	if s == nil {
		return 0
	}
	return s.kinds
}
