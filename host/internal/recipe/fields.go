package recipe

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readers says what to do with each key that a mapping may have.
type readers map[string]func(node)

// set is the usual entry of readers: read the value, and store it.
func set[T any](dst *T, read func(node) T) func(node) {
	return func(n node) { *dst = read(n) }
}

// fields hands each value of a mapping to its key's reader. If it returns false, a
// key that seems missing may be misspelt.
func (r *reader) fields(n node, valid readers) bool {
	allKnown := r.isMapping(n)
	for _, m := range n.members() {
		if read, ok := valid[m.key]; ok {
			read(m)
			continue
		}
		allKnown = false
		r.failKey(m, "unknown key %.60q %s", m.key, hintAmong(m.key, valid))
	}
	return allKnown
}

func (r *reader) isMapping(n node) bool {
	if n.Kind != yaml.MappingNode {
		r.want(n, `a mapping of "key: value"`)
	}
	return n.Kind == yaml.MappingNode
}

// name takes that of a step, model, tool or file, which no template can choose.
func (r *reader) name(n node) string {
	name := strings.TrimSpace(n.Value)
	if n.null() || name == "" || len(name) > maxName || strings.ContainsAny(name, "{\n") {
		r.want(n, "a name")
	}
	return name
}

func (r *reader) number(n node, lo, hi float64) float64 {
	number, err := strconv.ParseFloat(n.Value, 64)
	if inRange := number >= lo && number <= hi; err != nil || !inRange {
		r.want(n, fmt.Sprintf("a number from %g to %g", lo, hi))
	}
	return number
}

func (r *reader) count(n node, lo, hi int) int {
	count, err := strconv.Atoi(n.Value)
	if err != nil || count < lo || count > hi {
		r.want(n, fmt.Sprintf("a whole number from %d to %d", lo, hi))
	}
	return count
}

func (r *reader) fail(n node, format string, args ...any) {
	r.faults++
	r.problems.Add(n.file, n.Line, "%.400s", fmt.Sprintf(format, args...))
}

// failKey blames the line of n's key, which is above that of a block.
func (r *reader) failKey(n node, format string, args ...any) {
	r.fail(node{Node: &yaml.Node{Line: n.keyLine}, file: n.file}, format, args...)
}

func (r *reader) want(n node, what string) {
	got := fmt.Sprintf("%.60q", n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		got = "a mapping"
	case n.Kind == yaml.SequenceNode:
		got = "a list"
	case n.null() || strings.TrimSpace(n.Value) == "":
		got = "empty"
	}
	r.fail(n, "%.60q must be %s, not %s", n.key, what, got)
}
