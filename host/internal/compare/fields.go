package compare

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// whole is the path of a value itself.
const whole = "$"

// differences lists the paths at which two JSON values differ, sorted, but for
// those in ignore and beneath them. The items of a list share the path list[*], and
// lists of different lengths differ as a whole.
func differences(a, b []byte, ignore []string) []string {
	if bytes.Equal(a, b) {
		return nil
	}
	d := differ{ignore: ignore, found: map[string]bool{}}
	d.values("", decode(a), decode(b))
	return slices.Sorted(maps.Keys(d.found))
}

// decode gives numbers their one spelling, and takes what is not JSON as text.
func decode(raw []byte) any {
	if canonical, err := jsonx.Canonical(raw); err == nil {
		if value, err := jsonx.Decode(canonical); err == nil {
			return value
		}
	}
	return string(raw)
}

type differ struct {
	ignore []string
	found  map[string]bool
}

// absent stands for a member that only the other object has.
type absent struct{}

func (d *differ) values(path string, a, b any) {
	if slices.Contains(d.ignore, path) {
		return
	}
	switch a := a.(type) {
	case map[string]any:
		if b, ok := b.(map[string]any); ok {
			d.objects(path, a, b)
			return
		}
	case []any:
		if b, ok := b.([]any); ok && len(a) == len(b) {
			for i := range a {
				d.values(path+"[*]", a[i], b[i])
			}
			return
		}
	default:
		if a == b {
			return
		}
	}
	if path == "" {
		path = whole
	}
	d.found[path] = true
}

func (d *differ) objects(path string, a, b map[string]any) {
	for key, value := range a {
		other, ok := b[key]
		if !ok {
			other = absent{}
		}
		d.values(member(path, key), value, other)
	}
	for key, value := range b {
		if _, ok := a[key]; !ok {
			d.values(member(path, key), absent{}, value)
		}
	}
}

// member spells a key as the config's paths do.
func member(path, key string) string {
	parsed, _ := jsonx.ParsePath("[" + strconv.Quote(key) + "]") // any key can be quoted
	step := parsed.String()
	if path == "" || step[0] == '[' {
		return path + step
	}
	return path + "." + step
}

// empty reports whether a value holds nothing: null, blank text, a list with no
// items, or an object of such values. Beside one of those a 0 is taken for its count.
// The members at the paths to skip, such as a random id, are not looked at.
func empty(path string, value any, skip []string) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	case map[string]any:
		var zero, blank bool
		for key, each := range value {
			switch at := member(path, key); {
			case slices.Contains(skip, at):
			case each == json.Number("0"):
				zero = true
			case empty(at, each, skip):
				blank = true
			default:
				return false
			}
		}
		return blank || !zero
	}
	return value == nil
}
