package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/textfile"
)

// record is what a file format hands over for one case.
type record struct {
	line   int
	fields []field
}

type field struct {
	key   string
	value json.RawMessage // valid, with no white space
}

// readers holds the keys that mean something in a case.
var readers = map[string]func(*Case, json.RawMessage) error{
	"id":       reader(readName, func(c *Case, id string) { c.ID = id }),
	"input":    reader(readAny, func(c *Case, v json.RawMessage) { c.Input = v }),
	"expected": reader(readAny, func(c *Case, v json.RawMessage) { c.Expected = v }),
	"group":    reader(readName, func(c *Case, group string) { c.Group = group }),
	"tags":     reader(readTags, func(c *Case, tags []string) { c.Tags = tags }),
	"split":    reader(readSplit, func(c *Case, split Split) { c.Split = split }),
	"pinned":   reader(readPinned, func(c *Case, pinned bool) { c.Pinned = pinned }),
}

func reader[T any](read func(json.RawMessage) (T, error), set func(*Case, T)) func(*Case, json.RawMessage) error {
	return func(c *Case, raw json.RawMessage) error {
		value, err := read(raw)
		set(c, value)
		return err
	}
}

func readAny(v json.RawMessage) (json.RawMessage, error) { return v, nil }

var knownKeys = slices.Sorted(maps.Keys(readers))

// parse returns the case as the record states it, with nothing filled in.
func (r record) parse() (Case, error) {
	c := Case{Line: r.line}
	seen := map[string]bool{}
	for _, f := range r.fields {
		key := strings.ToLower(strings.TrimSpace(f.key))
		if seen[key] {
			return c, fmt.Errorf("duplicate key %.60q: keep one", f.key)
		}
		seen[key] = true
		if read, known := readers[key]; known {
			if err := read(&c, f.value); err != nil {
				return c, fmt.Errorf("%q %w", key, err)
			}
		} else if meant, ok := textfile.Misspelt(key, knownKeys); ok {
			return c, fmt.Errorf("unknown key %.60q (did you mean %q?)", f.key, meant)
		}
	}
	switch {
	case c.Input == nil:
		return c, errors.New(`the case has no "input": put the tool's arguments under that key`)
	case string(c.Input) == "null":
		return c, errors.New(`"input" is null: write {} for a call with no arguments`)
	case c.Pinned && c.Split == Hidden:
		return c, errors.New(`a pinned case is always dev: remove "pinned" or "split"`)
	}
	return c, nil
}

// readName takes text or a number, so that 7, 7.0 and "7" are one name. null
// is no name.
func readName(value json.RawMessage) (string, error) {
	decoded, err := jsonx.Decode(value)
	switch v := decoded.(type) {
	case nil:
		return "", err
	case string:
		return v, nil
	case json.Number:
		if !strings.ContainsAny(string(v), ".eE") {
			return string(v), nil
		}
		canonical, err := jsonx.Canonical(value)
		return string(canonical), err
	default:
		return "", errors.New("must be text or a number")
	}
}

func readTags(value json.RawMessage) ([]string, error) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	var tags []string
	for _, item := range items {
		tag, err := readName(item)
		if err != nil {
			return nil, errors.New(`must be one tag or a list of them, like ["rural", "po-box"]`)
		}
		if tag != "" {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

func readSplit(value json.RawMessage) (Split, error) {
	name, err := readName(value)
	split := Split(strings.ToLower(strings.TrimSpace(name)))
	if err != nil || split != "" && split != Dev && split != Hidden {
		return "", fmt.Errorf("must be %q or %q, not %.60q", Dev, Hidden, unquoted(value))
	}
	return split, nil
}

// readPinned also takes the spellings that a spreadsheet's export gives.
func readPinned(value json.RawMessage) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(unquoted(value))) {
	case "true", "yes", "1", "1.0":
		return true, nil
	case "false", "no", "0", "0.0", "null", "":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %.60q", unquoted(value))
}

func unquoted(value json.RawMessage) string { return strings.Trim(string(value), `"`) }
