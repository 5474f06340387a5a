package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// readClientFile returns the servers of the MCP client's file that n names, or nil.
func readClientFile(n *node) *node {
	name := readName(n)
	text, err := n.loader.read(inHome(name))
	if err != nil {
		n.fail("cannot read the servers in %v", err)
		return nil
	}
	if root := n.loader.parseClientFile(name, text); root != nil {
		for _, servers := range []*node{root.get("mcpServers"), root.get("servers"), root.at("mcp").get("servers")} {
			if servers != nil {
				return servers
			}
		}
		root.fail(`there is no "mcpServers" or "servers" at the top of this file`)
	}
	n.failed = true
	return nil
}

// parseClientFile reads JSON as editors do, with comments and trailing commas.
func (l *loader) parseClientFile(name string, text []byte) *node {
	text = plainJSON(text)
	if err := jsonx.Check(text); err != nil {
		line := 1
		if fault, ok := errors.AsType[*jsonx.Error](err); ok {
			line += bytes.Count(text[:fault.Offset], []byte("\n"))
		}
		l.problems.Add(name, line, "%v", err)
		return nil
	}
	tree := jsonTree{text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	tree.decoder.UseNumber()
	return (&expander{loader: l, file: name}).expand(tree.next(), 0, false)
}

const jsonString = `"(?:[^"\\\n]|\\.)*"`

var (
	stringOrComment = regexp.MustCompile(jsonString + `|//[^\n]*|/\*(?s:.*?)\*/`)
	stringOrComma   = regexp.MustCompile(jsonString + `|,\s*[\]}]`)
)

// plainJSON removes comments and trailing commas, and moves nothing to another line.
func plainJSON(text []byte) []byte {
	text = stringOrComment.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte(" " + strings.Repeat("\n", bytes.Count(match, []byte("\n"))))
	})
	return stringOrComma.ReplaceAllFunc(text, func(match []byte) []byte { return bytes.TrimPrefix(match, []byte(",")) })
}

// jsonTree gives valid JSON the form of parsed YAML. The YAML parser itself refuses
// some, such as an escaped emoji.
type jsonTree struct {
	text    []byte
	decoder *json.Decoder
	offset  int64
	line    int
}

func (t *jsonTree) next() *yaml.Node {
	token, _ := t.decoder.Token() // the text is valid
	t.line += bytes.Count(t.text[t.offset:t.decoder.InputOffset()], []byte("\n"))
	t.offset = t.decoder.InputOffset()
	y := &yaml.Node{Kind: yaml.ScalarNode, Line: t.line, Value: fmt.Sprint(token)}
	switch token := token.(type) {
	case nil:
		y.Tag, y.Value = nullTag, ""
	case string:
		y.Tag = "!!str"
	case json.Delim:
		if y.Kind, y.Value = yaml.SequenceNode, ""; token == '{' {
			y.Kind = yaml.MappingNode
		}
		for t.decoder.More() {
			y.Content = append(y.Content, t.next())
		}
		_, _ = t.decoder.Token() // the closing bracket
	}
	return y
}

// readEnvFile reads lines of NAME=value. No path gives no variables.
func readEnvFile(path string) (map[string]string, error) {
	if path == "" {
		return map[string]string{}, nil
	}
	text, err := newLoader("").read(path)
	if err != nil {
		return nil, err
	}
	return parseEnvFile(path, string(text))
}

var envLine = regexp.MustCompile(`^(?:export\s+)?([\w.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^"'].*?|))(?:\s+#.*)?$`)

func parseEnvFile(name, text string) (map[string]string, error) {
	env := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		m := envLine.FindStringSubmatch(line)
		if m == nil {
			return nil, fmt.Errorf("%s:%d: write NAME=value, all on one line", name, i+1)
		}
		env[m[1]] = m[2] + m[3] + m[4]
	}
	return env, nil
}
