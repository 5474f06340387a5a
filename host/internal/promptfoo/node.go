package promptfoo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// node is a value of a YAML or JSON file, and never an alias.
type node struct {
	*yaml.Node
	file string
	doc  *yaml.Node // where its "$ref"s start
}

type member struct {
	key string
	at  place
	node
}

func (n node) place() place { return place{n.file, n.Line} }

func (n node) with(inner *yaml.Node) node { return node{typed.Target(inner), n.file, n.doc} }

func (n node) null() bool { return n.Tag == "!!null" }

func (n node) isText() bool { return n.Kind == yaml.ScalarNode && !n.null() }

// items returns those of a list, or else the value alone.
func (n node) items() (items []node) {
	if n.Kind != yaml.SequenceNode && !n.null() {
		return []node{n}
	}
	for _, item := range n.Content {
		items = append(items, n.with(item))
	}
	return items
}

func (im *importer) members(n node, what string) (members []member) {
	if n.Kind != yaml.MappingNode {
		if !n.null() {
			im.fail(n.place(), `%s must be a mapping of "key: value"`, what)
		}
		return nil
	}
	found, err := im.yaml.Members(n.Node)
	im.failYAML(n.file, err)
	for _, m := range found {
		members = append(members, member{m.Key, place{n.file, m.Line}, n.with(m.Value)})
	}
	return members
}

// get returns the value under a key, if n is a mapping that has it.
func (im *importer) get(n node, key string) (node, bool) {
	if n.Kind == yaml.MappingNode {
		for _, m := range im.members(n, "") {
			if m.key == key {
				return m.node, true
			}
		}
	}
	return n, false
}

func (im *importer) json(n node) json.RawMessage {
	value, err := im.yaml.Append(nil, n.Node, nil)
	if im.failYAML(n.file, err); !im.charge(n.place(), len(value)) {
		return json.RawMessage("null")
	}
	return value
}

func (im *importer) number(at place, key, text string) *float64 {
	var n float64
	if err := json.Unmarshal([]byte(strings.Replace(strings.TrimSpace(text), ",", ".", 1)), &n); err != nil || n < 0 {
		im.fail(at, "%q must be a number, 0 or more, not %.60q", key, text)
	}
	return &n
}

// documents parses text, which starts at a line of a file.
func (im *importer) documents(at place, text []byte, onlyJSON bool) (docs []node) {
	fault, invalid := errors.AsType[*jsonx.Error](jsonx.Check(text))
	if !invalid {
		root := (&jsonTree{json.NewDecoder(bytes.NewReader(text)), text, 0, at.line}).value()
		return []node{{root, at.file, root}}
	}
	if onlyJSON {
		im.fail(place{at.file, at.line + bytes.Count(text[:fault.Offset], []byte("\n"))}, "%v", fault)
		return nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); err != nil {
			if !errors.Is(err, io.EOF) {
				im.failYAML(at.file, typed.SyntaxError(err))
			}
			return docs
		}
		docs = append(docs, node{typed.Target(doc.Content[0]), at.file, doc.Content[0]})
	}
}

// jsonTree gives valid JSON the nodes that YAML has. The YAML parser refuses
// some JSON, such as an emoji that Python has escaped.
type jsonTree struct {
	*json.Decoder
	text   []byte
	offset int64
	line   int // of offset
}

func (t *jsonTree) value() *yaml.Node {
	t.UseNumber()
	token, _ := t.Token() // the JSON is valid
	t.line += bytes.Count(t.text[t.offset:t.InputOffset()], []byte("\n"))
	t.offset = t.InputOffset()
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: t.line}
	switch v := token.(type) {
	case json.Delim:
		n.Kind = map[json.Delim]yaml.Kind{'[': yaml.SequenceNode, '{': yaml.MappingNode}[v]
		for t.More() {
			n.Content = append(n.Content, t.value())
		}
		_, _ = t.Token()
	case string:
		n.Value, n.Style = v, yaml.DoubleQuotedStyle
	case json.Number:
		n.Value = string(v)
	case bool:
		n.Value = strconv.FormatBool(v)
	default:
		n.Tag = "!!null"
	}
	return n
}
