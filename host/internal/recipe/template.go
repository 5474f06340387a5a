package recipe

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/corpus/typed"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// faulty stands for a template that has been reported. It passes for one that
// stands alone, so that no second fault follows from it.
var faulty = &template{First: [][]string{}}

func constant(text string) *template { return &template{Value: typed.Quote(nil, text)} }

// value takes any JSON, with templates in its text. Keys stay as they are.
func (r *reader) value(n node) *template {
	var t template
	switch {
	case len(n.Content) > 0 && n.Kind == yaml.SequenceNode:
		for _, item := range n.items() {
			t.List = append(t.List, r.value(item))
		}
	case n.Kind == yaml.MappingNode:
		for _, m := range n.members() {
			t.Object = append(t.Object, field{m.key, r.value(m)})
		}
	case strings.Contains(n.Value, "{{"):
		return r.cut(n.Value, n.file, firstLine(n), n.Style&yaml.LiteralStyle != 0)
	}
	if t.List == nil && t.Object == nil {
		t.Value = n.json()
	}
	return &t
}

// prose takes text with templates, written in place or as {file: NAME}.
func (r *reader) prose(n node) *template {
	t := constant("")
	switch {
	case n.Kind == yaml.MappingNode && len(n.Content) > 0:
		r.fields(n, readers{"file": func(n node) { t = r.proseFile(n) }})
	case n.null() || strings.TrimSpace(n.Value) == "":
		r.want(n, "text, or {file: NAME}")
	case n.Style == 0 && strings.Contains(n.LineComment, "{{"):
		r.fail(n, "%.60q would be dropped as a comment: put the whole text in quotes", n.LineComment)
	default:
		t = r.cut(n.Value, n.file, firstLine(n), n.Style&yaml.LiteralStyle != 0)
	}
	return t
}

func (r *reader) proseFile(n node) *template {
	file, ok := r.fileNamed(n)
	if !ok || !r.charge(n, len(r.files[file])) {
		return constant("")
	}
	text, ok := r.text(file)
	if ok && strings.TrimSpace(text) == "" {
		r.fail(n, "%s is empty", file)
	}
	return r.cut(text, file, 1, true)
}

func firstLine(n node) int {
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return n.Line + 1
	}
	return n.Line
}

// cut parts text at its templates. If its line breaks are the file's own, each
// template gets its own line.
func (r *reader) cut(text, file string, line int, ownBreaks bool) *template {
	var parts []*template
	for text != "" {
		before, inside, found := strings.Cut(text, "{{")
		if before != "" {
			parts = append(parts, constant(before))
		}
		if !found {
			break
		}
		if ownBreaks {
			line += strings.Count(before, "\n")
		}
		here := node{Node: &yaml.Node{Line: line}, file: file}
		t, rest, err := choices(inside)
		if err != nil {
			shown, _, _ := strings.Cut(inside, "\n")
			r.fail(here, "cannot read the template at %.40q: %v", "{{"+shown, err)
			return faulty
		}
		if r.templates += max(len(t.First), 1); r.templates > maxTemplates {
			r.fail(here, "the recipe is over the limit of %d templates", maxTemplates)
			return faulty
		}
		for _, path := range t.First {
			r.checkPath(here, path)
		}
		t.At = here.at()
		parts, text = append(parts, t), rest
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &template{Text: parts}
}

var (
	pathAhead    = regexp.MustCompile(`^[\pL_][\pL\pN_-]*(\.[\pL\pN_$@-]+)*`)
	keywordAhead = regexp.MustCompile(`^(true|false|null)\b`)
	quotedAhead  = regexp.MustCompile(`^'([^'\n]*)'`)

	errTemplate = errors.New(`write a path such as {{args.items.0.name}}, or {{args.note ?? "none"}} for a default; the braces themselves are {{"{{"}}`)
)

// choices reads what follows "{{": paths and then perhaps a constant, with "??" between.
func choices(text string) (t *template, rest string, err error) {
	t = &template{}
	for more := true; more; {
		text = strings.TrimLeft(text, " \t")
		if path := pathAhead.FindString(text); path != "" && keywordAhead.FindString(text) != path {
			t.First, text = append(t.First, strings.Split(path, ".")), text[len(path):]
		} else if t.Default, text = constantAhead(text); t.Default == nil {
			return nil, "", errTemplate
		}
		text = strings.TrimLeft(text, " \t")
		if more = t.Default == nil && strings.HasPrefix(text, "??"); more {
			text = text[len("??"):]
		}
	}
	rest, closed := strings.CutPrefix(text, "}}")
	if !closed {
		return nil, "", errTemplate
	}
	if t.First == nil {
		t = &template{Value: t.Default}
	}
	return t, rest, nil
}

// constantAhead reads JSON on one line, or text in single quotes. It returns nil for neither.
func constantAhead(text string) (value json.RawMessage, rest string) {
	if quoted := quotedAhead.FindStringSubmatch(text); quoted != nil {
		return typed.Quote(nil, quoted[1]), text[len(quoted[0]):]
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&value) != nil {
		return nil, ""
	}
	end := decoder.InputOffset()
	if _, err := jsonx.Decode(value); err != nil || strings.Contains(text[:end], "\n") {
		return nil, ""
	}
	return value, text[end:]
}
