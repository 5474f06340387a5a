package jsonx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Decode returns raw as nil, bool, string, json.Number, []any or
// map[string]any. Beyond what Check refuses, it refuses an object that repeats
// a key, because readers disagree on what that means. As in encoding/json, an
// escape for half a surrogate pair becomes U+FFFD.
func Decode(raw []byte) (any, error) {
	if err := Check(raw); err != nil {
		return nil, err
	}
	d := decoder{raw: raw}
	return d.value()
}

// decoder walks JSON that has passed Check, and relies on that for its bounds
// and its depth.
type decoder struct {
	raw []byte
	pos int
}

// peek moves to the next token, past white space and separators.
func (d *decoder) peek() byte {
	for {
		switch c := d.raw[d.pos]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			d.pos++
		default:
			return c
		}
	}
}

func (d *decoder) value() (any, error) {
	switch d.peek() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return d.text()
	case 't':
		d.pos += len("true")
		return true, nil
	case 'f':
		d.pos += len("false")
		return false, nil
	case 'n':
		d.pos += len("null")
		return nil, nil
	default:
		return d.number(), nil
	}
}

func (d *decoder) object() (any, error) {
	object := map[string]any{}
	for d.pos++; d.peek() != '}'; {
		start := d.pos
		key, err := d.text()
		if err != nil {
			return nil, err
		}
		if _, seen := object[key]; seen {
			return nil, &Error{start, fmt.Errorf("duplicate key %.60q in one JSON object", key)}
		}
		if object[key], err = d.value(); err != nil {
			return nil, err
		}
	}
	d.pos++
	return object, nil
}

func (d *decoder) array() (any, error) {
	array := []any{}
	for d.pos++; d.peek() != ']'; {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	d.pos++
	return array, nil
}

func (d *decoder) text() (string, error) {
	quoted := d.raw[d.pos : closingQuote(d.raw, d.pos)+1]
	d.pos += len(quoted)
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1]), nil
	}
	var s string
	err := json.Unmarshal(quoted, &s)
	return s, err
}

func (d *decoder) number() json.Number {
	start := d.pos
	for d.pos < len(d.raw) && strings.IndexByte("0123456789+-.eE", d.raw[d.pos]) >= 0 {
		d.pos++
	}
	return json.Number(d.raw[start:d.pos])
}
