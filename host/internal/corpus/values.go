package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// readName takes text or a number, so that 7, 7.0 and "7" are one name. null
// is no name.
func readName(value json.RawMessage) (string, error) {
	if value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1]), nil
	}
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
	var tags []string
	for _, item := range oneOrMany(value) {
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

// readTruth also takes the spellings that a spreadsheet's export gives.
func readTruth(value json.RawMessage) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(unquoted(value))) {
	case "true", "yes", "1", "1.0":
		return true, nil
	case "false", "no", "0", "0.0", "null", "":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %.60q", unquoted(value))
}

func readAdded(value json.RawMessage) (time.Time, error) {
	text := strings.TrimSpace(unquoted(value))
	if text == "" || text == "null" {
		return time.Time{}, nil
	}
	day, _, _ := strings.Cut(strings.Replace(text, "T", " ", 1), " ")
	added, err := time.Parse("2006-1-2", strings.ReplaceAll(day, "/", "-"))
	if err != nil {
		return added, foreign{fmt.Errorf("must be a date like 2025-01-31, not %.60q", text)}
	}
	return added, nil
}

func unquoted(value json.RawMessage) string { return strings.Trim(string(value), `"`) }
