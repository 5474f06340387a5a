package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/jsonx"
)

const manifestName = "package.json"

// manifest is what a package.json says about imports.
type manifest struct{ Main, Module, Browser, Exports, Imports value }

// manifest reads that of a folder. It is empty if there is none.
func (t tree) manifest(dir string) (m manifest, err error) {
	name := path.Join(dir, manifestName)
	if _, ok := t.read(name); !ok {
		return m, nil
	}
	text, err := t.text(name)
	if err != nil {
		return m, err
	}
	if err := jsonx.Check([]byte(text)); err != nil {
		return m, fmt.Errorf("%s: %w", name, err)
	}
	if json.Unmarshal([]byte(text), &m) != nil {
		return m, fmt.Errorf("%s is not a JSON object", name)
	}
	return m, nil
}

// scope finds the folder and manifest of the package that holds a file.
func (t tree) scope(name string) (dir string, m manifest, err error) {
	for dir = path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, ok := t.read(path.Join(dir, manifestName)); ok {
			break
		}
	}
	m, err = t.manifest(dir)
	return dir, m, err
}

// value is JSON whose objects keep their order, as that of conditions matters.
// Anything but a string, an object and an array is the zero value.
type value struct {
	text    string
	members []member // of an array too, each with the key "default"
}

type member struct {
	key string
	value
}

func (v *value) UnmarshalJSON(data []byte) error {
	*v = readValue(json.NewDecoder(bytes.NewReader(data)))
	return nil
}

// readValue must be given valid JSON.
func readValue(d *json.Decoder) (v value) {
	d.UseNumber()
	token, _ := d.Token()
	if _, nests := token.(json.Delim); !nests {
		v.text, _ = token.(string)
		return v
	}
	for d.More() {
		key := "default"
		if token == json.Delim('{') {
			key = readValue(d).text
		}
		v.members = append(v.members, member{key, readValue(d)})
	}
	_, _ = d.Token()
	return v
}

func (v value) given() bool { return v.text != "" || len(v.members) > 0 }

func (v value) index(key string) int {
	return slices.IndexFunc(v.members, func(m member) bool { return m.key == key })
}

func (v value) has(key string) bool { return v.index(key) >= 0 }

func (v value) get(key string) value { return v.members[v.index(key)].value }

// bySubpath writes out the short form of exports, which is that of "." alone.
func (v value) bySubpath() value {
	if len(v.members) > 0 && strings.HasPrefix(v.members[0].key, ".") {
		return v
	}
	return value{members: []member{{".", v}}}
}

// lookUp finds the target for a key, or else for the most specific pattern with a
// * that matches it. It returns "" if there is none.
func (v value) lookUp(key string, conditions []string) (target string) {
	if v.has(key) {
		return v.get(key).choose(conditions)
	}
	var best []int
	for _, m := range v.members {
		prefix, suffix, isPattern := strings.Cut(m.key, "*")
		rest, starts := strings.CutPrefix(key, prefix)
		matched, ends := strings.CutSuffix(rest, suffix)
		if rank := []int{len(prefix), len(suffix)}; isPattern && starts && ends && slices.Compare(rank, best) > 0 {
			best, target = rank, strings.ReplaceAll(m.choose(conditions), "*", matched)
		}
	}
	return target
}

func (v value) choose(conditions []string) string {
	for _, m := range v.members {
		if !slices.Contains(conditions, m.key) {
			continue
		}
		if target := m.choose(conditions); target != "" {
			return target
		}
	}
	return v.text
}
