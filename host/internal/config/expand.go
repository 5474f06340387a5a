package config

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// nodeCost is what a node counts for against the limit on aliases, beside its text.
const nodeCost = 16

var tooDeep = fmt.Sprintf("nesting is over the limit of %d levels", jsonx.MaxDepth)

// expander turns the parser's graph into a tree of nodes, with aliases and
// merge keys resolved, so that nothing after it needs a guard.
type expander struct {
	loader  *loader
	file    string
	aliased int // bytes that aliases have added
	stopped bool
}

func (e *expander) expand(y *yaml.Node, depth int, inAlias bool) *node {
	if y.Kind == yaml.AliasNode {
		return e.expand(y.Alias, depth, true)
	}
	n := &node{loader: e.loader, file: e.file, line: y.Line, kind: y.Kind, tag: y.ShortTag(), value: y.Value}
	if inAlias {
		e.aliased += nodeCost + len(y.Value)
	}
	switch {
	case e.stopped:
	case e.aliased > maxFileMiB<<20:
		e.stop(n, fmt.Sprintf("aliases expand to over the limit of %d MiB", maxFileMiB))
	case !strings.HasPrefix(n.tag, "!!"):
		e.stop(n, fmt.Sprintf("the YAML tag %.60q is not supported: if this is text, put it in quotes", n.tag))
	case y.Kind == yaml.ScalarNode:
	case depth >= jsonx.MaxDepth && inAlias:
		e.stop(n, tooDeep+": does an alias contain itself?")
	case depth >= jsonx.MaxDepth:
		e.stop(n, tooDeep)
	case y.Kind == yaml.SequenceNode:
		for _, item := range y.Content {
			n.items = append(n.items, e.expand(item, depth+1, inAlias))
		}
	default:
		n.entries = e.entries(y.Content, depth+1, inAlias)
	}
	return n
}

func (e *expander) stop(n *node, message string) {
	n.fail("%s", message)
	e.stopped = true
}

// entries lists a mapping's own keys, then those it takes from "<<".
func (e *expander) entries(content []*yaml.Node, depth int, inAlias bool) []entry {
	var own, merged []entry
	lineOf := map[string]int{}
	for i := 0; i < len(content) && !e.stopped; i += 2 {
		key, value := e.expand(content[i], depth, inAlias), e.expand(content[i+1], depth, inAlias)
		first, seen := lineOf[key.value]
		switch {
		case e.stopped:
		case key.kind != yaml.ScalarNode:
			key.fail("a key must be text, not %s", key.describe())
		case key.tag == mergeTag:
			merged = append(merged, mergedEntries(value)...)
		case seen:
			key.fail("duplicate key %.60q, first used on line %d: keep one", key.value, first)
		default:
			lineOf[key.value] = key.line
			value.name = fmt.Sprintf("%.60q", key.value)
			own = append(own, entry{key, value})
		}
	}
	for _, each := range merged {
		if _, seen := lineOf[each.key.value]; !seen {
			lineOf[each.key.value] = each.key.line
			own = append(own, each)
		}
	}
	return own
}

func mergedEntries(value *node) []entry {
	sources := []*node{value}
	if value.kind == yaml.SequenceNode {
		sources = value.items
	}
	var entries []entry
	for _, source := range sources {
		source.name = `"<<"`
		entries = append(entries, source.mapping()...)
	}
	return entries
}
