package corpus

import (
	"errors"
	"io"
	"iter"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/textfile"
)

// shape says which type each key of a case has, for formats that do not.
func (b *builder) shape() *typed.Shape {
	text := typed.Of([]byte(`{"type": "string"}`))
	output := typed.Of(b.opts.OutputSchema)
	return typed.Object(map[string]*typed.Shape{
		"input": typed.Of(b.opts.InputSchema), "expected": output, "output": output,
		"id": text, "group": text, "split": text, "pinned": text, "added": text,
		"tags":     typed.Of([]byte(`{"type": "array", "items": {"type": "string"}}`)),
		"recorded": typed.Of([]byte(`{"type": ["array", "object"]}`)),
		"assert":   typed.Of([]byte(`{"type": ["array", "object"]}`)),
	})
}

// yamlFile hands the parser each item of a list as a document of its own, since
// it builds the whole tree of a document. Anchors last from one to the next.
type yamlFile struct {
	*builder
	next     func() (yamlPart, error, bool)
	pending  []yamlPart // those handed over and not yet decoded
	decoded  yamlPart   // the last that was
	unread   []byte
	streamed int   // lines handed over
	err      error // of reading, which the parser would garble

	caseShape *typed.Shape
	convert   typed.YAML
	object    []byte
}

func (b *builder) readYAML(r io.Reader) error {
	next, stop := iter.Pull2(b.yamlParts(textfile.Lines(b.Path, r, maxCaseMiB)))
	defer stop()
	f := &yamlFile{builder: b, next: next, caseShape: b.shape()}
	for decoder := yaml.NewDecoder(f); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case f.err != nil:
			return f.err
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			fault := typed.SyntaxError(err)
			return b.errorAt(f.lineOf(fault.Line), fault)
		case len(f.pending) == 0:
			return b.errorAt(1, errors.New(`a "---" follows a Unicode line separator: use plain line breaks`))
		}
		if err := f.document(f.pending[0], doc.Content[0], doc.Line); err != nil {
			return err
		}
		f.decoded, f.pending = f.pending[0], f.pending[1:]
	}
}

// Read gives the parser the parts, each after a line of "---".
func (f *yamlFile) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		part, err, more := f.next()
		if f.err = err; err != nil || !more {
			return 0, io.EOF
		}
		part.marker = f.streamed + 1
		f.streamed += 1 + part.lines
		f.pending, f.unread = append(f.pending, part), part.text
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// lineOf turns a line of what the parser read into one of the file.
func (f *yamlFile) lineOf(streamed int) int {
	at := f.decoded
	for i, part := range f.pending {
		if part.marker < streamed || i == 0 && (streamed == 0 || at.line == 0) {
			at = part
		}
	}
	return max(1, at.line+max(0, min(streamed-at.marker, at.lines)-1))
}

func (f *yamlFile) document(part yamlPart, root *yaml.Node, marker int) error {
	offset := part.line - 1 - marker
	cases := []*yaml.Node{root}
	switch {
	case root.Tag == "!!null":
		return nil
	case root.Kind == yaml.SequenceNode:
		cases = root.Content
	}
	for _, n := range cases {
		object, err := f.convert.Append(f.object[:0], n, f.caseShape)
		switch fault, bad := errors.AsType[*typed.Error](err); {
		case !bad && part.frame && object[0] == '{':
			err = f.frame(n.Line+offset, object)
		case !bad:
			f.object, err = object, f.add(n.Line+offset, object)
		case fault.Limit:
			err = f.errorAt(fault.Line+offset, fault)
		default:
			err = f.fault(fault.Line+offset, fault)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
