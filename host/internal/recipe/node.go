package recipe

import (
	"encoding/json"
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/corpus/typed"
)

// A node is a YAML value that knows where it is, and is never an alias.
type node struct {
	*yaml.Node
	file string
	// key is the one that it stands under, and keyLine the line of that.
	key     string
	keyLine int
}

func (n node) at() string { return fmt.Sprintf("%s:%d", n.file, n.Line) }

func (n node) null() bool { return n.Tag == "!!null" }

// items returns those of a list, or else the value alone.
func (n node) items() (items []node) {
	if n.Kind != yaml.SequenceNode {
		return []node{n}
	}
	for _, item := range n.Content {
		items = append(items, node{typed.Target(item), n.file, n.key, n.keyLine})
	}
	return items
}

// members returns those of a mapping, with any that it merges.
func (n node) members() (members []node) {
	if n.Kind != yaml.MappingNode {
		return nil
	}
	found, _ := new(typed.YAML).Members(n.Node) // parse has refused what could fail
	for _, m := range found {
		members = append(members, node{typed.Target(m.Value), n.file, m.Key, m.Line})
	}
	return members
}

// get returns the value under a key or an index.
func (n node) get(step string) (node, bool) {
	if n.Node == nil {
		return n, false
	}
	if i, err := strconv.Atoi(step); err == nil && n.Kind == yaml.SequenceNode && i >= 0 && i < len(n.Content) {
		return node{typed.Target(n.Content[i]), n.file, n.key, n.keyLine}, true
	}
	for _, m := range n.members() {
		if m.key == step {
			return m, true
		}
	}
	return n, false
}

// follow goes along a path as far as it can, to find the line to blame.
func (n node) follow(path []string) node {
	for _, step := range path {
		var ok bool
		if n, ok = n.get(step); !ok {
			break
		}
	}
	return n
}

func (n node) json() json.RawMessage {
	value, _ := new(typed.YAML).Append(nil, n.Node, nil) // parse has refused what could fail
	return value
}
