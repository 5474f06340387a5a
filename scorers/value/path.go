package value

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Step leads to a member of an object or an item of a list.
type Step struct {
	Key    string
	Index  int // or EveryItem
	InList bool
}

// EveryItem is the index in items[].qty.
const EveryItem = -1

// In takes the step in a value from [Decode].
func (s Step) In(v any) (child any, ok bool) {
	if !s.InList {
		object, _ := v.(map[string]any)
		child, ok = object[s.Key]
	} else if list, _ := v.([]any); 0 <= s.Index && s.Index < len(list) {
		child, ok = list[s.Index], true
	}
	return child, ok
}

// Field is the step that all items of a list share.
func (s Step) Field() Step {
	if s.InList {
		s.Index = EveryItem
	}
	return s
}

// After spells the path that goes on from prefix by this step. The keys $ and *
// are quoted, which leaves those names free for metrics.
func (s Step) After(prefix string) string {
	switch {
	case s.InList && s.Index == EveryItem:
		return prefix + "[]"
	case s.InList:
		return prefix + "[" + strconv.Itoa(s.Index) + "]"
	case s.Key == "" || s.Key == "$" || s.Key == "*" || strings.ContainsFunc(s.Key, needsQuotes):
		return prefix + "[" + strconv.Quote(s.Key) + "]"
	case prefix == "":
		return s.Key
	}
	return prefix + "." + s.Key
}

func needsQuotes(r rune) bool { return r == '.' || r == '[' || r == ']' || !strconv.IsPrint(r) }

// A Path is a place in a value, such as a.b[0]["c.d"]. The empty path is the
// whole value.
type Path []Step

// ParsePath reads a path. "" and "$" are the whole value.
func ParsePath(text string) (Path, error) {
	if text == "$" {
		return nil, nil
	}
	var p Path
	for rest := text; rest != ""; {
		if len(p) == 0 && rest[0] != '[' {
			rest = "." + rest
		}
		s, after, err := cutStep(rest)
		if err != nil {
			return nil, fmt.Errorf(`%q is not a path such as items[0].qty or ["a.b"]: %w`, Clip(text), err)
		}
		p, rest = append(p, s), after
	}
	return p, nil
}

func cutStep(text string) (s Step, rest string, err error) {
	if after, ok := strings.CutPrefix(text, "."); ok {
		end := strings.IndexAny(after+".", ".[]")
		if end == 0 {
			return s, "", errors.New("a key is missing")
		}
		return Step{Key: after[:end]}, after[end:], nil
	}
	inside, opened := strings.CutPrefix(text, "[")
	if quoted, err := strconv.QuotedPrefix(inside); err == nil {
		s.Key, _ = strconv.Unquote(quoted) // it was just checked
		rest = inside[len(quoted):]
	} else if rest = strings.TrimLeft(inside, "0123456789"); rest == inside {
		s = Step{InList: true, Index: EveryItem}
	} else if s.Index, err = strconv.Atoi(inside[:len(inside)-len(rest)]); err == nil {
		s.InList = true
	} else {
		return s, "", errors.New("an index is too large")
	}
	rest, closed := strings.CutPrefix(rest, "]")
	if !opened || !closed {
		return s, "", errors.New("brackets must hold an index or a quoted key")
	}
	return s, rest, nil
}

func (p Path) String() (text string) {
	for _, s := range p {
		text = s.After(text)
	}
	return text
}

// In follows the path in a value from [Decode].
func (p Path) In(v any) (found any, ok bool) {
	for _, s := range p {
		if v, ok = s.In(v); !ok {
			return nil, false
		}
	}
	return v, true
}

// All is [Path.In] for a path whose [] stands for every item.
func (p Path) All(v any) (found []any) {
	if len(p) == 0 {
		return []any{v}
	}
	for s, child := range Children(v) {
		if p[:1].Covers(Path{s}) {
			found = append(found, p[1:].All(child)...)
		}
	}
	return found
}

// Covers reports whether q is at or under p, where [] in p is any index.
func (p Path) Covers(q Path) bool {
	return len(p) <= len(q) && slices.EqualFunc(p, q[:len(p)], func(a, b Step) bool { return a == b || a == b.Field() })
}

// UnmarshalText lets a config hold a path.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

// Children yields a list's items, or an object's members in key order.
func Children(v any) iter.Seq2[Step, any] {
	return func(yield func(Step, any) bool) {
		switch v := v.(type) {
		case []any:
			for i, item := range v {
				if !yield(Step{Index: i, InList: true}, item) {
					return
				}
			}
		case map[string]any:
			keys := slices.AppendSeq(make([]string, 0, len(v)), maps.Keys(v))
			slices.Sort(keys)
			for _, key := range keys {
				if !yield(Step{Key: key}, v[key]) {
					return
				}
			}
		}
	}
}

// IsLeaf is true of whatever has no children, empty objects and lists included.
func IsLeaf(v any) bool {
	object, _ := v.(map[string]any)
	list, _ := v.([]any)
	return len(object)+len(list) == 0
}
