package sdk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"unicode/utf8"
)

// judge returns the Handler of a scorer or critic. An output that is no O is
// the tool's fault, and gets the verdict unreadable. A bad label or config is
// the operator's, and is an error whatever the output.
func judge[O, C, V any](f func(Case[O, C]) (V, error), write func(V) ([]byte, error), unreadable func(reason string) V) Handler {
	warm[wireCase]()
	warm[Case[O, C]]()
	warm[V]()
	settle()
	config := reflect.TypeFor[C]()
	plainConfig := config.Kind() == reflect.Struct && reflect.PointerTo(config).NumMethod() == 0
	return func(input []byte) ([]byte, error) {
		w, err := splitCase(input)
		if err != nil {
			return nil, fmt.Errorf("decode case: %w", err)
		}
		if plainConfig && string(w.Config) == "{}" {
			w.Config = nil // to decode it would change nothing
		}
		c, err := decodeCase[O, C](&w)
		if err != nil {
			return nil, err
		}
		var verdict V
		if c.Output, err = decodePart[O](w.Output); err != nil {
			verdict = unreadable("the output has the wrong shape: " + err.Error())
		} else if verdict, err = f(c); err != nil {
			return nil, err
		}
		return write(verdict)
	}
}

// wireCase keeps apart the parts of a case that different people answer for.
type wireCase struct {
	Input, Output, Expected, Config, Trace, Schema, Usage json.RawMessage
}

func splitCase(input []byte) (w wireCase, err error) {
	if members(input, w.set) {
		return w, nil
	}
	return unmarshal[wireCase](input)
}

// set keeps a part. It declines a key that encoding/json might take for another.
func (w *wireCase) set(key, value []byte) bool {
	switch string(key) {
	case "input":
		w.Input = value
	case "output":
		w.Output = value
	case "expected":
		w.Expected = value
	case "config":
		w.Config = value
	case "trace":
		w.Trace = value
	case "schema":
		w.Schema = value
	case "usage":
		w.Usage = value
	default:
		return snakeCase(key)
	}
	return true
}

func snakeCase(key []byte) bool {
	return !bytes.ContainsFunc(key, func(c rune) bool { return (c < 'a' || c > 'z') && c != '_' })
}

// decodeCase decodes all of a case but its output.
func decodeCase[O, C any](w *wireCase) (c Case[O, C], err error) {
	c.Input, c.Schema, c.HasExpected = w.Input, w.Schema, w.Expected != nil
	if c.Trace, err = decodeTrace(w.Trace); err != nil {
		return c, fmt.Errorf("decode case: trace: %w", err)
	}
	if c.Usage, err = decodeUsage(w.Usage); err != nil {
		return c, fmt.Errorf("decode case: usage: %w", err)
	}
	if c.HasExpected {
		if c.Expected, err = decodePart[O](w.Expected); err != nil {
			return c, fmt.Errorf("decode expected: %w", err)
		}
	}
	if w.Config != nil {
		if c.Config, err = decodeConfig[C](w.Config); err != nil {
			return c, fmt.Errorf("decode config: %w", err)
		}
	}
	return c, nil
}

func decodeTrace(part []byte) ([]Event, error) {
	switch string(part) {
	case "":
		return nil, nil
	case "[]":
		return []Event{}, nil
	}
	return unmarshal[[]Event](part)
}

func decodeUsage(part []byte) (*Usage, error) {
	if part == nil {
		return nil, nil
	}
	if u := new(Usage); members(part, u.set) {
		return u, nil
	}
	return unmarshal[*Usage](part)
}

// set is like wireCase's.
func (u *Usage) set(key, value []byte) bool {
	var err error
	switch string(key) {
	case "fuel":
		u.Fuel, err = strconv.ParseInt(string(value), 10, 64)
	case "memory":
		u.Memory, err = strconv.ParseInt(string(value), 10, 64)
	case "tokens":
		u.Tokens, err = strconv.ParseInt(string(value), 10, 64)
	case "latency_ms":
		u.LatencyMS, err = strconv.ParseFloat(string(value), 64)
	case "cost":
		u.Cost, err = strconv.ParseFloat(string(value), 64)
	default:
		return snakeCase(key)
	}
	return err == nil
}

func decodeConfig[C any](part []byte) (config C, err error) {
	dec := json.NewDecoder(bytes.NewReader(part))
	dec.DisallowUnknownFields()
	err = dec.Decode(&config)
	return config, err
}

// decodePart is unmarshal for a part of a case, which is known to be valid and
// so need not be read again just to be kept raw, or to lose its quotes.
func decodePart[T any](part []byte) (v T, err error) {
	switch into := any(&v).(type) {
	case *json.RawMessage:
		if *into = part; part != nil {
			return v, nil
		}
	case *string:
		if has(part, 0, '"') && bytes.IndexByte(part, '\\') < 0 && utf8.Valid(part) {
			*into = string(part[1 : len(part)-1])
			return v, nil
		}
	}
	return unmarshal[T](part)
}

// unmarshal returns its value, so that a caller's own stays off the heap: every
// page that a call writes to has to be restored.
func unmarshal[T any](data []byte) (v T, err error) {
	err = json.Unmarshal(data, &v)
	return v, err
}
