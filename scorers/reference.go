package scorers

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/airlock/airlock/scorers/value"
)

// reference is what an output is compared with: the config's key if it is
// given, or else the label.
func reference(key string, given, label json.RawMessage) (json.RawMessage, error) {
	switch {
	case given != nil:
		return given, nil
	case label != nil:
		return label, nil
	}
	return nil, fmt.Errorf(`the case has no "expected": add one, or set config.%s`, key)
}

// listReference is reference for the key "values".
func listReference(given, label json.RawMessage) ([]json.RawMessage, error) {
	raw, err := reference("values", given, label)
	if err != nil {
		return nil, err
	}
	items, ok := value.Items(raw)
	if !ok {
		return nil, fmt.Errorf("the reference is %s: make it a list", value.Clip(string(raw)))
	}
	return items, nil
}

// References is the config of a scorer that takes one reference or several.
type References struct {
	Value  json.RawMessage `json:"value"`
	Values json.RawMessage `json:"values"`
}

// or falls back on the label, and takes one that is a list for several. An empty
// reference is an error: every output would contain it, and none overlap it.
func (r References) or(label json.RawMessage) ([]json.RawMessage, error) {
	list, err := r.list(label)
	if err == nil && len(list) == 0 {
		return nil, errors.New("the list of references is empty: add one")
	}
	for _, each := range list {
		if value.Text(each) == "" {
			return nil, errors.New("a reference is empty: to ask for an empty output, use exact")
		}
	}
	return list, err
}

func (r References) list(label json.RawMessage) ([]json.RawMessage, error) {
	switch {
	case r.Value != nil && r.Values != nil:
		return nil, errors.New("the config has both value and values: keep one")
	case r.Values != nil:
		return listReference(r.Values, nil)
	}
	one, err := reference("value", r.Value, label)
	if err != nil {
		return nil, err
	}
	if items, ok := value.Items(one); ok && r.Value == nil {
		return items, nil
	}
	return []json.RawMessage{one}, nil
}

// Folding is the config that makes letter case not count.
type Folding struct {
	IgnoreCase bool `json:"ignore_case"`
}

func (f Folding) text(raw []byte) string {
	if f.IgnoreCase {
		return value.Fold(value.Text(raw))
	}
	return value.Text(raw)
}

func (f Folding) canonical(raw []byte) []byte {
	if f.IgnoreCase {
		return value.CanonicalFolded(raw)
	}
	return value.Canonical(raw)
}
