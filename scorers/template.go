package scorers

import (
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/scorers/value"
)

// A template holds what placeholders may name: "input" and "output".
type template map[string]any

// An unusableOutput is the tool's fault, where any other error is the config's.
type unusableOutput string

func (u unusableOutput) Error() string { return string(u) }

func (t template) lookUp(placeholder string) (any, error) {
	p, err := value.ParsePath(strings.TrimSpace(placeholder))
	if err != nil || len(p) == 0 || p[0].Key != "input" && p[0].Key != "output" {
		return nil, fmt.Errorf("{{%s}} is not a placeholder such as {{output}} or {{input.items[0].id}}", placeholder)
	}
	v, ok := p.In(map[string]any(t))
	switch {
	case ok:
		return v, nil
	case p[0].Key == "output":
		return nil, unusableOutput(p.String() + " is missing")
	}
	return nil, fmt.Errorf("%s is missing", p)
}

// fillText reads the pattern once, so a placeholder inside a value stays text.
func (t template) fillText(pattern string, escape func(string) (string, error)) (string, error) {
	var b strings.Builder
	for {
		before, rest, opened := strings.Cut(pattern, "{{")
		placeholder, after, closed := strings.Cut(rest, "}}")
		if b.WriteString(before); !opened {
			return b.String(), nil
		}
		if !closed {
			return "", errors.New("a placeholder has no closing }}")
		}
		v, err := t.lookUp(placeholder)
		if err != nil {
			return "", err
		}
		text, err := escape(value.Text(value.Encode(v)))
		if err != nil {
			return "", err
		}
		b.WriteString(text)
		pattern = after
	}
}

// fillValue fills each string of v in place. One that is only a placeholder
// becomes the value itself, of whatever type.
func (t template) fillValue(v any) (filled any, err error) {
	if text, ok := v.(string); ok {
		if strings.LastIndex(text, "{{") == 0 && strings.Index(text, "}}") == len(text)-2 && len(text) > 3 {
			return t.lookUp(text[2 : len(text)-2])
		}
		return t.fillText(text, func(s string) (string, error) { return s, nil })
	}
	for step, child := range value.Children(v) {
		if child, err = t.fillValue(child); err != nil {
			return nil, err
		}
		if step.InList {
			v.([]any)[step.Index] = child
		} else {
			v.(map[string]any)[step.Key] = child
		}
	}
	return v, nil
}

// maxURLValue keeps a URL within what servers take.
const maxURLValue = 2000

// fillURL lets a value be a part of the path or query, and change nothing else.
func (t template) fillURL(pattern string) (string, error) {
	if fixed, _, ok := strings.Cut(pattern, "{{"); ok {
		if _, rest, _ := strings.Cut(fixed, "://"); !strings.ContainsAny(rest, "/?") {
			return "", errors.New("config.url has a placeholder in its host: put it in the path or query")
		}
	}
	return t.fillText(pattern, func(text string) (string, error) {
		// No escape keeps these from naming the folder, or the one above it.
		if strings.Trim(text, ".") == "" || len(text) > maxURLValue {
			return "", unusableOutput(quote(text) + " cannot go in a URL: it is empty, only dots, or over 2,000 bytes")
		}
		return escapeURL(text), nil
	})
}

// escapeURL is right for both path and query, which no one function of net/url is.
func escapeURL(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
