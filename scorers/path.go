package scorers

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Paths that no key can spell.
const (
	wholeValue  = "$"
	otherFields = "*"
)

// maxPath is the bytes past which a path has no name of its own.
const maxPath = 500

// A path is a place in a JSON value. The zero path is the whole value.
type path struct {
	exact     string // items[2].qty
	collapsed string // items[].qty
}

func (p path) String() string { return cmp.Or(p.exact, wholeValue) }

// field is the name that all items of a list share.
func (p path) field() string { return cmp.Or(p.collapsed, wholeValue) }

func (p path) then(s step) path {
	var exact, collapsed string
	switch {
	case p.exact == otherFields || len(p.exact)+len(s.key) > maxPath:
		return path{otherFields, otherFields}
	case s.inList:
		exact, collapsed = "["+strconv.Itoa(s.index)+"]", "[]"
	case s.key == "" || s.key == wholeValue || s.key == otherFields || strings.ContainsFunc(s.key, needsQuotes):
		exact = "[" + strconv.Quote(s.key) + "]"
	case p.exact == "":
		exact = s.key
	default:
		exact = "." + s.key
	}
	return path{p.exact + exact, p.collapsed + cmp.Or(collapsed, exact)}
}

func needsQuotes(r rune) bool { return r == '.' || r == '[' || r == ']' || !strconv.IsPrint(r) }

// A step leads to a member of an object or an item of a list.
type step struct {
	key    string
	index  int
	inList bool
}

// in takes the step in v, which must be of the kind that the step came from.
func (s step) in(v any) (child any, ok bool) {
	if !s.inList {
		child, ok = v.(map[string]any)[s.key]
	} else if list := v.([]any); s.index < len(list) {
		child, ok = list[s.index], true
	}
	return child, ok
}

// children yields a list's items, or an object's members in key order.
func children(v any) iter.Seq2[step, any] {
	return func(yield func(step, any) bool) {
		switch v := v.(type) {
		case []any:
			for i, item := range v {
				if !yield(step{index: i, inList: true}, item) {
					return
				}
			}
		case map[string]any:
			keys := slices.AppendSeq(make([]string, 0, len(v)), maps.Keys(v))
			slices.Sort(keys)
			for _, key := range keys {
				if !yield(step{key: key}, v[key]) {
					return
				}
			}
		}
	}
}

// isLeaf is true of whatever has no children, empty objects and lists included.
func isLeaf(v any) bool {
	object, _ := v.(map[string]any)
	list, _ := v.([]any)
	return len(object)+len(list) == 0
}

// eachLeaf visits the leaves of v, which is at p. A whole value that is an
// empty object or list claims nothing, and has none.
func eachLeaf(p path, v any, visit func(path)) {
	switch v.(type) {
	case map[string]any, []any:
		for s, child := range children(v) {
			eachLeaf(p.then(s), child, visit)
		}
		if !isLeaf(v) || p == (path{}) {
			return
		}
	}
	visit(p)
}
