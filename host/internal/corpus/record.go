package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/textfile"
)

// record is a case as its file states it, with nothing filled in.
type record struct {
	Case
	added time.Time
	// recorded and asserts are those two lists as JSON, if they are not empty.
	recorded, asserts json.RawMessage
}

// A setter takes a key's value, which is valid JSON with no white space and is
// overwritten by the next case.
type setter func(*record, json.RawMessage) error

// setters holds the keys that mean something in a case.
var setters = map[string]setter{
	"id":       setting(readName, func(r *record) *string { return &r.ID }),
	"input":    setting(readAny, func(r *record) *json.RawMessage { return &r.Input }),
	"expected": setting(readAny, func(r *record) *json.RawMessage { return &r.Expected }),
	"output":   setting(readAny, func(r *record) *json.RawMessage { return &r.Output }),
	"group":    setting(readName, func(r *record) *string { return &r.Group }),
	"tags":     setting(readTags, func(r *record) *[]string { return &r.Tags }),
	"split":    setting(readSplit, func(r *record) *Split { return &r.Split }),
	"pinned":   setting(readTruth, func(r *record) *bool { return &r.Pinned }),
	"added":    setting(readAdded, func(r *record) *time.Time { return &r.added }),
	"recorded": setRecorded,
	"assert":   setAsserts,
}

func setting[T any](read func(json.RawMessage) (T, error), field func(*record) *T) setter {
	return func(r *record, raw json.RawMessage) (err error) {
		*field(r), err = read(raw)
		return err
	}
}

func readAny(v json.RawMessage) (json.RawMessage, error) { return bytes.Clone(v), nil }

// A JSONL file may have keys of its own, and some that do were in use before
// lateKeys had a meaning. They must go on loading, so there a slip for one of
// lateKeys, or a value that is foreign to it, is only noted.
var (
	earlyKeys = []string{"expected", "group", "id", "input", "pinned", "split", "tags"}
	lateKeys  = []string{"added", "assert", "recorded"}
)

// foreign is the fault of a value that is nothing like what its key is for.
type foreign struct{ error }

// key is what is known of a key of a case.
type key struct {
	name string // in lower case
	set  setter // nil for an extra key
	// meant is the key that this looks like a slip for.
	meant string
	// lastCase numbers the last case that had it.
	lastCase int
}

// key looks up a key that is still in quotes. All its spellings give the same.
func (b *builder) key(quoted []byte) *key {
	if k, ok := b.keys[string(quoted)]; ok {
		return k
	}
	written, _ := readName(quoted) // it is text
	name := strings.ToLower(strings.TrimSpace(written))
	k, ok := b.keyNamed[name]
	if !ok {
		k = &key{name: name, set: setters[name]}
		if name == "output" && !b.opts.Outputs {
			k.set = nil
		} else if k.set == nil {
			k.meant = slipFor(name)
		}
		b.keyNamed[name] = k
	}
	b.keys[string(quoted)] = k
	return k
}

// slipFor returns the key of a case that name may be a slip for, or "".
func slipFor(name string) string {
	if meant, ok := textfile.Misspelt(name, earlyKeys); ok {
		return meant
	}
	return map[string]string{"asserts": "assert", "assertions": "assert", "recording": "recorded", "recordings": "recorded"}[name]
}

// isCase tells a case from an object that holds cases, or from other data.
func (b *builder) isCase(value []byte) bool {
	if value[0] == '{' {
		for quoted := range members(value) {
			if b.marksCase(b.key(quoted).name) {
				return true
			}
		}
	}
	return false
}

func (b *builder) marksCase(key string) bool {
	return key == "input" || key == "output" && b.opts.Outputs
}

// parse fills b.record from an object.
func (b *builder) parse(line int, object []byte) error {
	if object[0] != '{' {
		return fmt.Errorf(`a case is an object with an "input", not %.60q`, unquoted(object))
	}
	b.record = record{Case: Case{Line: line}}
	b.parsed++
	for quoted, value := range members(object) {
		k := b.key(quoted)
		if k.lastCase == b.parsed {
			return fmt.Errorf("duplicate key %.60q: keep one", unquoted(quoted))
		}
		k.lastCase = b.parsed
		err := k.apply(&b.record, quoted, value)
		if _, alien := errors.AsType[foreign](err); alien && b.lenient {
			b.note(k.name, line, "ignored: %v", err)
		} else if err != nil {
			return err
		}
	}
	return b.record.complete(b.opts.Outputs)
}

func (k *key) apply(r *record, quoted []byte, value json.RawMessage) error {
	switch {
	case k.set != nil:
		if err := k.set(r, value); err != nil {
			return fmt.Errorf("%q %w", k.name, err)
		}
	case k.meant != "":
		err := fmt.Errorf("unknown key %.60q (did you mean %q?)", unquoted(quoted), k.meant)
		if slices.Contains(lateKeys, k.meant) {
			return foreign{err}
		}
		return err
	}
	return nil
}

// complete checks what depends on several keys.
func (r *record) complete(outputs bool) error {
	switch {
	case outputs && r.Output == nil:
		return errors.New(`the case has no "output": put what is to be graded under that key`)
	case !outputs && r.Input == nil:
		return errors.New(`the case has no "input": put the tool's arguments under that key`)
	case !outputs && string(r.Input) == "null":
		return errors.New(`"input" is null: write {} for a call with no arguments`)
	case r.Pinned && r.Split == Hidden:
		return errors.New(`a pinned case is always dev: remove "pinned" or "split"`)
	}
	return r.checkLabels()
}
