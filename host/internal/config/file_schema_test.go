package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/schema"
)

// shape is what these tests read of a JSON Schema.
type shape struct {
	Ref                     string `json:"$ref"`
	Description             string
	Definitions, Properties map[string]*shape
	AdditionalProperties    json.RawMessage
	AnyOf                   []*shape
	Items                   *shape
	Enum                    []json.RawMessage
	Default                 json.RawMessage
	Maximum                 json.Number
}

func mustFileSchema(t *testing.T) (raw []byte, root *shape) {
	t.Helper()
	raw, err := FileSchema()
	if err == nil {
		err = json.Unmarshal(raw, &root)
	}
	if err != nil {
		t.Fatal(err)
	}
	return raw, root
}

// forms lists s and what else may stand in its place. The reader takes an item for a
// list, so items are among them.
func (root *shape) forms(s *shape) []*shape {
	if s == nil {
		return nil
	}
	all := []*shape{s}
	for _, other := range append(slices.Clone(s.AnyOf), s.Items, root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]) {
		all = append(all, root.forms(other)...)
	}
	return all
}

// walk visits each place where a value can stand, with the keys that the schema has there.
func (root *shape) walk(path []string, s *shape, visit func(path []string, forms []*shape, keys map[string]*shape)) {
	forms, keys := root.forms(s), map[string]*shape{}
	for _, form := range forms {
		maps.Copy(keys, form.Properties)
		if named := new(shape); json.Unmarshal(form.AdditionalProperties, named) == nil {
			root.walk(append(slices.Clip(path), "any"), named, visit)
		}
	}
	visit(path, forms, keys)
	for key, value := range keys {
		root.walk(append(slices.Clip(path), key), value, visit)
	}
}

// faultsAt returns what the reader says of a file that has only this value at this path.
func faultsAt(path []string, value string) string {
	for _, key := range slices.Backward(path) {
		value = fmt.Sprintf("{%q: %s}", key, value)
	}
	_, err := newLoader("").project([]byte(value))
	return fmt.Sprint(err)
}

// The reader lists its keys when it meets one that is like none of them.
var listedKeys = regexp.MustCompile(`unknown key "zzzzzzzz" \(choose from (.*)\)`)

func TestTheFileSchemaHasTheKeysOfTheReader(t *testing.T) {
	_, root := mustFileSchema(t)
	root.walk(nil, root, func(path []string, forms []*shape, keys map[string]*shape) {
		at := strings.Join(path, ".")
		var read []string
		if listed := listedKeys.FindStringSubmatch(faultsAt(path, "{zzzzzzzz: 1}")); listed != nil {
			read = strings.Split(listed[1], ", ")
		}
		if at == "mcpServers.any" {
			read = append(read, clientKeys...)
		}
		for _, key := range read {
			if keys[key] == nil {
				t.Errorf("file_schema.yaml lacks the key %q under %q", key, at)
			}
		}
		for key, value := range keys {
			if !slices.Contains(read, key) {
				t.Errorf("file_schema.yaml has the key %q under %q, and the reader does not", key, at)
			} else if value.Description == "" {
				t.Errorf("file_schema.yaml does not describe the key %q under %q", key, at)
			}
		}
		if len(read) > 0 && !slices.ContainsFunc(forms, func(s *shape) bool { return string(s.AdditionalProperties) == "false" }) {
			t.Errorf("file_schema.yaml lets unknown keys through under %q", at)
		}
	})
}

func TestTheReaderTakesTheValuesThatTheFileSchemaOffers(t *testing.T) {
	_, root := mustFileSchema(t)
	refused := regexp.MustCompile(`must be|there is no event|is not a (size|schedule)|needs a unit|cannot restore`)
	root.walk(nil, root, func(path []string, forms []*shape, _ map[string]*shape) {
		for _, s := range forms {
			values := append(slices.Clone(s.Enum), s.Default)
			if s.Maximum != "0" { // as a duration has, which is a number only if it is 0
				values = append(values, json.RawMessage(s.Maximum))
			}
			for _, value := range slices.DeleteFunc(values, func(v json.RawMessage) bool { return len(v) == 0 }) {
				if faults := faultsAt(path, string(value)); refused.MatchString(faults) {
					t.Errorf("%s: %s is refused: %s", strings.Join(path, "."), value, faults)
				}
			}
		}
	})
}

// validator returns a function that checks YAML against the schema.
func validator(t *testing.T) func(text string) error {
	raw, _ := mustFileSchema(t)
	compiled, err := schema.Compile(raw)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		l := newLoader("")
		if root := l.parse(FileName, []byte(text)); root != nil {
			return compiled.Validate(readJSON(root))
		}
		return l.problems.Err()
	}
}

func TestTheFileSchemaAgreesWithTheReader(t *testing.T) {
	validate := validator(t)
	for lines, valid := range map[string]bool{
		"scorers: exact": true, "scorers: {use: exact}": true, "allow:": true, "watch: off": true, "confirm: yes": true,
		"limits: {fuel: 1e9, memory: 1.5 gb, timeout: 1h30m, files: 1_000}": true, "allow: {http: example.com}": true,
		"budget: [{cost: $5}, {calls: 9, per: 1s}]": true, "promote: {shadow: {window: 0}}": true,
		"scorer: exact": false, "scorers: [{weight: 2}]": false, "scorers: [{use: exact, action: flag}]": false,
		"limits: {timeout: 10}": false, "limits: {memory: 64M}": false, "limits: {files: 0}": false, "engine: v8": false,
		"promote: {score_threshold: 88}": false, "promote: {shadow: {}}": false, "allow: {read: {data: ./data}}": false,
		"watch: sometimes": false,
	} {
		_, read := newLoader(t.TempDir()).project([]byte(withTool(lines)))
		if checked := validate(withTool(lines)); (read == nil) != valid || (checked == nil) != valid {
			t.Errorf("%s: the reader says %v, and the schema %v", lines, read, checked)
		}
	}
}

func TestEveryProjectPassesTheFileSchema(t *testing.T) {
	validate := validator(t)
	for path, text := range readAllOf(t, "examples/*/"+FileName, "host/cmd/airlock/starter/"+FileName) {
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// yamlBlock finds a piece of YAML in Markdown, and its first key.
var yamlBlock = regexp.MustCompile("(?s)```yaml\n((?:#[^\n]*\n)*[-{ ]*(\\w*).*?)```")

// The manual shows parts of files. One must be valid in some place that has its first
// key. If none has, it is from a file of another kind.
func TestTheManualPassesTheFileSchema(t *testing.T) {
	_, root := mustFileSchema(t)
	validate, passed := validator(t), 0
	places := map[string]*shape{
		"":                          root,
		"tools:\n t:\n":             root.Definitions["tool"],
		"tools:\n t:\n  allow:\n":   root.Definitions["allow"],
		"tools:\n t:\n  scorers:\n": root.Definitions["scorer"].AnyOf[1],
	}
	for path, page := range readAllOf(t, "README.md", "docs/*.md") {
		for _, block := range yamlBlock.FindAllStringSubmatch(page, -1) {
			var faults []error
			for above, place := range places {
				if place.Properties[block[2]] != nil {
					faults = append(faults, validate(above+"   "+strings.ReplaceAll(block[1], "\n", "\n   ")))
				}
			}
			if slices.Contains(faults, nil) {
				passed++
			} else if len(faults) > 0 {
				t.Errorf("%s: %v\n%s", path, faults, block[1])
			}
		}
	}
	if passed == 0 {
		t.Error("the manual shows no airlock.yaml")
	}
}

// readAllOf reads the repository's files that match, of which each pattern must have one.
func readAllOf(t *testing.T, patterns ...string) map[string]string {
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("../../../" + pattern)
		if len(paths) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}
