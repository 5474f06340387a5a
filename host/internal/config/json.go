package config

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readJSON converts n, keeping the order of keys and every digit of a number.
func readJSON(n *node) json.RawMessage {
	switch n.kind {
	case yaml.MappingNode:
		return jsonObject(n.entries)
	case yaml.SequenceNode:
		var items [][]byte
		for _, item := range n.items {
			items = append(items, readJSON(item))
		}
		return enclose("[", items, "]")
	}
	switch n.tag {
	case nullTag:
		return json.RawMessage("null")
	case boolTag:
		return marshal(readBool(n))
	case intTag, floatTag:
		return jsonNumber(n)
	}
	return marshal(n.value)
}

func jsonObject(entries []entry) json.RawMessage {
	var members [][]byte
	for _, e := range entries {
		members = append(members, jsonMember(e.key.value, readJSON(e.value)))
	}
	return enclose("{", members, "}")
}

func jsonMember(key string, value json.RawMessage) []byte {
	return append(append(marshal(key), ':'), value...)
}

func enclose(open string, parts [][]byte, end string) json.RawMessage {
	return append(append([]byte(open), bytes.Join(parts, []byte(","))...), end...)
}

var (
	exactNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0\d`)
)

func jsonNumber(n *node) json.RawMessage {
	digits := strings.ReplaceAll(n.value, "_", "")
	if exactNumber.MatchString(digits) {
		return json.RawMessage(digits)
	}
	if leadingZero.MatchString(digits) {
		n.fail("%.60q could be text, decimal or octal: put it in quotes, or drop the leading zero", n.value)
	}
	var number any // such as .5, +1 or 0xff
	if yaml.Unmarshal([]byte(digits), &number) == nil {
		if raw, err := json.Marshal(number); err == nil && exactNumber.Match(raw) {
			return raw
		}
	}
	n.fail("%.60q is not a number that JSON can hold", n.value)
	return json.RawMessage("0")
}

func marshal[T string | bool](value T) json.RawMessage {
	raw, _ := json.Marshal(value) // cannot fail on these types
	return raw
}
