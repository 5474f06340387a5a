package config

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Override replaces one key with a flag's value, or the items of a list with those of a
// repeated flag, by the file's rules. Paths are relative to dir. A model takes the place
// of a command, and the reverse.
func (i *Improve) Override(dir, key string, values ...string) error {
	flag := "--" + strings.ReplaceAll(key, "_", "-")
	l := newLoader(dir)
	n := &node{loader: l, name: flag, kind: yaml.SequenceNode}
	for _, value := range values {
		n.items = append(n.items, &node{loader: l, name: flag, kind: yaml.ScalarNode, value: value})
	}
	switch key {
	case "command":
		i.Model = ""
	case "model":
		i.Command, n = nil, n.items[len(values)-1]
	case "env", "read", "write":
	default:
		n = n.items[len(values)-1]
	}
	i.keys()[key](n)
	if err := l.problems.Err(); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return errors.New(strings.TrimPrefix(first, ":0: ")) // a flag has no file or line
	}
	return nil
}
