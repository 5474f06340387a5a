package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/source"
)

// A label is the file that a reply names for a block.
type label struct {
	name   string
	unsure bool // it was only mentioned, as it might be above a snippet
	isNew  bool // the mention speaks of a new file
}

var (
	pathWord = lazy(`(?i)^(?:[a-z]:)?[\pL\pN_.~@+/\\-]*(?:\.(?:[cm]?[jt]sx?|go|mod|sum|jsonl?|ya?ml|toml|txt|md|[ct]sv|html|xml|tmpl|wasm|env|sh|[chs])|[\pL\pN][/\\][\pL\pN_-]+\.\w{1,5})$|^(?:~|\.\.)?/[\w.-]+/[\w./-]+$|^\.\./[\w.-]+$`)
	anyFile  = lazy(`^\S*\.[A-Za-z]\w*$`)
	// The words that stand beside a name in a heading.
	filler  = lazy(`(?i)^(?:\d+\.?|[-=>/+]+|file(?:name|path)?|path|new|updated?|modified|complete|full|whole|final|rewritten|revised|fixed|create|contents?|version|source)$`)
	newWord = lazy(`(?i)\b(?:new|create|add)\b`)
	comment = lazy(`^\s*(?://|#|/\*|<!--)(.*?)(?:\*/|-->)?\s*$`)
)

func isPath(word string) bool { return pathWord().MatchString(word) }

// first returns the first label that has a name.
func first(labels ...label) label {
	i := slices.IndexFunc(labels, func(l label) bool { return l.name != "" })
	if i < 0 {
		return label{}
	}
	return labels[i]
}

// labelOfLine reads "**util.ts**", "### File: util.ts (new)" or a sentence that
// mentions one file.
func labelOfLine(line string) label {
	var l label
	for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t`*#\"'()[],<>", r) }) {
		switch word = strings.TrimRight(strings.TrimRight(word, ":"), "."); {
		case isPath(word) && l.name != "" && l.name != word:
			return label{}
		case isPath(word):
			l.name = word
		case word != "" && !filler().MatchString(word):
			l.unsure = true
		}
	}
	l.isNew = newWord().MatchString(line)
	return l
}

// labelOfInfo reads what follows a fence: "ts:util.ts", `ts title="util.ts"` and the like.
func labelOfInfo(info string) label {
	for _, word := range strings.FieldsFunc(info, func(r rune) bool { return strings.ContainsRune(" \t:=\"'{}[](),", r) }) {
		if isPath(word) || anyFile().MatchString(word) && word[0] != '.' {
			return label{name: word}
		}
	}
	return label{}
}

// withCommentLabel names a fenced block by its first line, if nothing else did
// for sure. The line is dropped if it is a bare name, and stays if it is a comment.
func (b block) withCommentLabel() block {
	if len(b.lines) == 0 || b.name != "" && !b.unsure {
		return b
	}
	if name := strings.TrimSpace(b.lines[0]); isPath(name) && len(b.lines) > 1 {
		b.label, b.lines = label{name: name, unsure: true, isNew: b.name == name && b.isNew}, b.lines[1:]
	} else if m := comment().FindStringSubmatch(b.lines[0]); m != nil {
		if l := labelOfLine(m[1]); l.name != "" && !l.unsure {
			b.label = label{name: l.name, unsure: true, isNew: true}
			if path.Ext(l.name) == ".json" { // which has no comments
				b.lines = b.lines[1:]
			}
		}
	}
	return b
}

// inside returns a name in its plain form, unless it leaves the tool's folder.
func inside(name string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(clean) || clean == "." || clean[0] == '~' || strings.Contains(clean, ":") {
		return "", fmt.Errorf("the path %q is outside the tool's folder: edit only the tool's own files, by relative paths", clip(name))
	}
	return clean, nil
}

// existing returns the file that name means. Models add and drop folders, so
// a name that no file has may still mean the only one that ends the same.
func existing(files source.Files, name string) (string, error) {
	name, err := inside(name)
	if _, ok := files[name]; ok || err != nil {
		return name, err
	}
	names := files.Names()
	like := slices.DeleteFunc(slices.Clone(names), func(n string) bool {
		return !strings.HasSuffix(name, "/"+n) && !strings.HasSuffix(n, "/"+name)
	})
	if len(like) != 1 {
		return "", fmt.Errorf("there is no file %s: name one of %s, or send a new file whole", clip(name), clip(strings.Join(names, ", ")))
	}
	return like[0], nil
}

// target returns the file that an edit of the lines old is for.
func target(files source.Files, name string, old []string) (string, error) {
	if name != "" {
		return existing(files, name)
	}
	if name, ok := lone(files); ok && !readText(files[contractFile]).has(old) {
		return name, nil
	}
	having := slices.DeleteFunc(files.Names(), func(n string) bool { return !readText(files[n]).has(old) })
	if len(having) != 1 {
		return "", errors.New("it names no file, and its old text is not in just one: name the file")
	}
	return having[0], nil
}

func (t *text) has(old []string) bool {
	return len(old) > 0 && strings.Contains(joined(t.lines, trimEnd), strings.Trim(joined(old, trimEnd), "\n"))
}

// contractFile may be offered for editing beside a tool's own files.
const contractFile = "contract.yaml"

// lone returns the name of a tool's only file.
func lone(files source.Files) (string, bool) {
	names := slices.DeleteFunc(files.Names(), func(n string) bool { return n == contractFile })
	if len(names) != 1 {
		return "", false
	}
	return names[0], true
}

func isProse(name string) bool { return path.Ext(name) == ".md" || path.Ext(name) == ".txt" }
