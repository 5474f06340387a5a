package corpus

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host"
)

// holder is a top-level object, which turns out to be a case or to hold a list of them.
type holder struct {
	own    []byte // its other members, each after a comma
	isCase bool
	list   string // the key of the cases
}

func (f *jsonFile) topObject() error {
	var h holder
	line := f.line
	switch err := f.sequence('}', func() error { return f.member(&h, line) }); {
	case err != nil:
		return err
	case h.list != "" && h.isCase:
		return f.errorAt(line, fmt.Errorf(`this object is a case, but %.60q before its "input" is a list of cases: keep one of them`, h.list))
	}
	own := fmt.Appendf(nil, "{%s}", bytes.TrimPrefix(h.own, []byte(",")))
	if h.list == "" {
		return f.add(line, own)
	}
	return f.frame(line, own)
}

func (f *jsonFile) member(h *holder, start int) error {
	if next, _ := f.peek(); next != '"' {
		return f.unexpected("a key in double quotes")
	}
	line, quoted, err := f.value()
	if err != nil {
		return err
	}
	quoted = bytes.Clone(quoted)
	if !f.accept(':') {
		return f.unexpected("a colon")
	}
	k := f.key(quoted)
	h.isCase = h.isCase || f.marksCase(k.name)
	if next, _ := f.peek(); next == '[' && !h.isCase && k.set == nil && k.meant == "" {
		return f.heldList(h, line, unquoted(quoted))
	}
	_, value, err := f.value()
	if h.own = fmt.Appendf(h.own, ",%s:%s", quoted, value); err == nil && len(h.own) > host.MaxInput {
		return f.errorAt(start, errCaseTooBig)
	}
	return err
}

// heldList reads a list as cases if it has the usual name or starts with a case.
// Any other is an extra key's, and is dropped.
func (f *jsonFile) heldList(h *holder, keyLine int, name string) error {
	first, cases := true, false
	return f.sequence(']', func() error {
		line, value, err := f.value()
		if err != nil {
			return err
		}
		if first && (strings.EqualFold(name, "cases") || f.isCase(value)) {
			if h.list != "" {
				return f.errorAt(keyLine, secondList(name))
			}
			h.list, cases = name, true
		}
		if first = false; !cases {
			return nil
		}
		return f.add(line, value)
	})
}

// frame looks through the keys beside a list of cases for what would be lost with them.
func (b *builder) frame(line int, object []byte) error {
	for quoted, value := range members(object) {
		items := oneOrMany(value)
		switch k := b.key(quoted); {
		case value[0] == '[' && len(items) > 0 && b.isCase(items[0]):
			return b.errorAt(line, secondList(unquoted(quoted)))
		case k.set != nil:
			b.note("frame "+k.name, line, "%q beside the list of cases is ignored: put it on each case", k.name)
		}
	}
	return nil
}

func secondList(name string) error {
	return fmt.Errorf(`%.60q is a second list of cases: join them, and tell them apart by "tags" or "split"`, name)
}
