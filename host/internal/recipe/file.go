package recipe

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/textfile"
)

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
		r.fail(n, "there is no file %.60q in the source's folder %s", file, hintAmong(file, r.files))
	}
	return file, ok
}
