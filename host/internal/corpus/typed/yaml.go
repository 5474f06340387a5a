package typed

import (
	"cmp"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// maxExpansion bounds what the aliases of one file may stand for in all. Each
// value and key counts as its text and valueCost more.
const (
	maxExpansion = 256 << 20
	valueCost    = 8
)

var tooDeep = fmt.Sprintf("YAML nesting is over the limit of %d levels", jsonx.MaxDepth)

// Error is a fault at a line of YAML.
type Error struct {
	Line    int
	Message string
	// Limit is whether a limit was passed, so that reading must stop.
	Limit bool
}

func (e *Error) Error() string { return e.Message }

// YAML turns the nodes of one file into JSON. The zero value is ready. Its
// errors are of type *Error.
type YAML struct {
	size     int // of the value in hand
	expanded int // of all that aliases stood for
	alias    int // the line of the outermost alias being followed, or 0
	depth    int
}

// Member is a key of a mapping, and its value.
type Member struct {
	Key   string
	Line  int
	Value *yaml.Node

	merged bool
}

// Append appends n as JSON, with its keys in order and every digit of its
// numbers. With aliases expanded, it may be up to host.MaxInput.
func (y *YAML) Append(out []byte, n *yaml.Node, shape *Shape) ([]byte, error) {
	y.size = 0
	return y.value(out, n, shape)
}

// Members lists a mapping's own members, and then those that it merges with "<<".
func (y *YAML) Members(n *yaml.Node) ([]Member, error) {
	y.size = 0
	return y.members(n)
}

func (y *YAML) fail(n *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: cmp.Or(y.alias, n.Line), Message: fmt.Sprintf(format, args...)}
}

// charge counts a node against the limits.
func (y *YAML) charge(n *yaml.Node) error {
	cost := len(n.Value) + 1
	if y.alias != 0 {
		cost += valueCost
		y.expanded += cost
	}
	var fault *Error
	switch y.size += cost; {
	case y.depth > jsonx.MaxDepth:
		fault = y.fail(n, "%s", tooDeep)
	case y.size > host.MaxInput:
		fault = y.fail(n, "with its aliases expanded, this is over the limit of %d MiB", host.MaxInput>>20)
	case y.expanded > maxExpansion:
		fault = y.fail(n, "the file's aliases expand to over the limit of %d MiB", maxExpansion>>20)
	default:
		return nil
	}
	fault.Limit = true
	return fault
}

// restore goes back to a place in the tree.
func (y *YAML) restore(alias, depth int) { y.alias, y.depth = alias, depth }

// enter steps into n, or what it is an alias of.
func (y *YAML) enter(n *yaml.Node) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		y.alias, n = cmp.Or(y.alias, n.Line), n.Alias
	}
	if n.Kind != yaml.ScalarNode {
		y.depth++
	}
	return n, y.charge(n)
}

func (y *YAML) value(out []byte, n *yaml.Node, shape *Shape) ([]byte, error) {
	defer y.restore(y.alias, y.depth)
	n, err := y.enter(n)
	switch {
	case err != nil:
		return nil, err
	case n.Kind == yaml.MappingNode:
		return y.mapping(out, n, shape)
	case n.Kind == yaml.SequenceNode:
		return y.sequence(out, n, shape)
	}
	if out, err = scalar(out, n, shape.allowed()); err != nil {
		return nil, y.fail(n, "%v", err)
	}
	return out, nil
}

func (y *YAML) sequence(out []byte, n *yaml.Node, shape *Shape) (_ []byte, err error) {
	out = append(out, '[')
	for i, item := range n.Content {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = y.value(out, item, shape.Item(i)); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func (y *YAML) mapping(out []byte, n *yaml.Node, shape *Shape) ([]byte, error) {
	members, err := y.members(n)
	if err != nil {
		return nil, err
	}
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if m.merged { // its value is expanded as an alias's is
			m.Value = &yaml.Node{Kind: yaml.AliasNode, Line: n.Line, Alias: Target(m.Value)}
		}
		if out, err = y.value(append(Quote(out, m.Key), ':'), m.Value, shape.Field(m.Key)); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

// Target returns n, or what it is an alias of.
func Target(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func (y *YAML) members(n *yaml.Node) ([]Member, error) {
	members := make([]Member, 0, len(n.Content)/2)
	seen := map[string]bool{}
	var merges []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		at, key, value := n.Content[i], Target(n.Content[i]), n.Content[i+1]
		switch err := y.charge(key); {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode:
			return nil, y.fail(at, "a key must be text: put a value that starts with {{ in quotes")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merges = append(merges, value.Content...)
		case key.Tag == "!!merge":
			merges = append(merges, value)
		case seen[key.Value]:
			return nil, y.fail(at, "duplicate key %.60q: keep one", key.Value)
		case n.Style&yaml.FlowStyle != 0 && value.Tag == "!!null" && value.Value == "":
			return nil, y.fail(at, "%.60q is a key with no value: between { and }, put text that has a comma in quotes", key.Value)
		default:
			seen[key.Value] = true
			members = append(members, Member{Key: key.Value, Line: at.Line, Value: value})
		}
	}
	for _, merge := range merges {
		merged, err := y.merged(merge)
		if err != nil {
			return nil, err
		}
		for _, m := range merged {
			if !seen[m.Key] {
				seen[m.Key], m.merged = true, true
				members = append(members, m)
			}
		}
	}
	return members, nil
}

func (y *YAML) merged(n *yaml.Node) ([]Member, error) {
	defer y.restore(y.alias, y.depth)
	n, err := y.enter(n)
	if err != nil {
		return nil, err
	}
	if n.Kind != yaml.MappingNode {
		return nil, y.fail(n, `"<<" merges a mapping, or a list of them`)
	}
	return y.members(n)
}
