package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/textfile"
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

func (n node) keys() (keys []string) {
	for _, m := range n.members() {
		keys = append(keys, m.key)
	}
	return keys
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

// follow goes along a path as far as it can, and returns the rest.
func (n node) follow(steps []string) (node, []string) {
	for i, step := range steps {
		var ok bool
		if n, ok = n.get(step); !ok {
			return n, steps[i:]
		}
	}
	return n, nil
}

func (n node) json() json.RawMessage {
	value, _ := new(typed.YAML).Append(nil, n.Node, nil) // parse has refused what could fail
	return value
}

// parse reads a file of one YAML document, within the limits on nesting and aliases.
func (r *reader) parse(file string) (node, bool) {
	text, ok := r.text(file)
	if !ok {
		return node{}, false
	}
	root, fault := document(text)
	if fault == nil {
		value, err := new(typed.YAML).Append(nil, root, nil)
		fault, _ = errors.AsType[*typed.Error](err)
		if fault == nil && !r.charge(node{Node: root, file: file}, len(value)) {
			return node{}, false
		}
	}
	if fault != nil {
		r.problems.Add(file, max(fault.Line, 1), "%s", fault.Message)
	}
	return node{Node: root, file: file, key: file}, fault == nil
}

// document parses the one document in text. Empty ones do not count.
func document(text string) (*yaml.Node, *typed.Error) {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1}
	if strings.HasPrefix(text, "```") {
		return nil, &typed.Error{Message: "this is a Markdown code fence: remove it"}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, typed.SyntaxError(err)
		case doc.Content[0].Tag == "!!null":
		case root.Tag != "!!null":
			return nil, &typed.Error{Line: doc.Line, Message: `this is a second document: remove the "---" before it`}
		default:
			root = doc.Content[0]
		}
	}
}

// text decodes a file of the source, however it was saved.
func (r *reader) text(file string) (string, bool) {
	text, err := textfile.Read(file, bytes.NewReader(r.files[file]), maxSize>>20)
	r.unreadable = cmp.Or(r.unreadable, err)
	return string(text), err == nil
}

// fileNamed takes the path of a file of the source.
func (r *reader) fileNamed(n node) (string, bool) {
	file := path.Clean(strings.ReplaceAll(r.name(n), `\`, "/"))
	_, ok := r.files[file]
	switch {
	case ok:
	case len(r.files) == 1:
		r.fail(n, "%.60q is not part of the source, which is one file: put both in a folder, with this one as recipe.yaml, and name the folder as the source", file)
	default:
		r.fail(n, "there is no file %.60q in the source's folder %s", file, hint(file, r.files.Names()))
	}
	return file, ok
}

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
		r.failKey(m, "unknown key %.60q %s", m.key, hint(m.key, slices.Sorted(maps.Keys(valid))))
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

// hint is textfile.Hint for names that the author chose, which may be none or huge.
func hint(word string, valid []string) string {
	valid = slices.DeleteFunc(slices.Clone(valid), func(name string) bool {
		return len(name) > maxName || !strconv.CanBackquote(name)
	})
	if len(valid) == 0 {
		return "(there are none)"
	}
	return textfile.Hint(word, valid[:min(len(valid), maxSteps)])
}
