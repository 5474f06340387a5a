package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/airlock/airlock/host/internal/contract"
)

var slugEntry = NewEntry{Name: "slug", Source: "tools/slug", Contract: contract.Contract{InputSchema: json.RawMessage(anyObject)}}

func TestAnEntryIsAllThatIsAdded(t *testing.T) {
	const (
		block = "  slug:\n    source: \"tools/slug\"\n    isolation: \"process\"\n    input_schema: {\"type\":\"object\"}\n"
		flow  = `"slug": {"source": "tools/slug", "isolation": "process", "input_schema": {"type":"object"}}`
		other = "rubrics: {r: {scorers: [exact]}}"
	)
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	ways := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		utf16,
	}
	for _, c := range []struct{ file, added string }{ // @ is where it goes
		{"# mine\ntools:  # all\n  a:\n    source: a.js   # é\n    # more\n@\n# spend\nbudget: {cost: 1}\n", block},
		{"---\ntools:\n    a: {source: a.js}\n@...\n", strings.ReplaceAll(block, "  ", "    ")},
		{"tools:\n  a: {source: a.js}@", "\n" + block},
		{"tools:\n@  a:\n    source: a.js\n    description: |+\n      kept\n\n" + other, block},
		{"tools:\n@" + other + "\n", block},
		{other + "\n@", "tools:\n" + block},
		{"# {\ntools: {@a: {source: a.js}}\n", flow + ", "},
		{"tools: {@}\n" + other, flow},
		{`{"budget": {"cost": 1}, "tools": {@` + "\n" + `"a": {"source": "a.js"}}}`, flow + ", "},
		{"{@" + other + "}", `"tools": {` + flow + "}, "},
	} {
		for _, saved := range ways {
			got, err := slugEntry.addedTo([]byte(saved(strings.Replace(c.file, "@", "", 1))), t.TempDir())
			if want := saved(strings.Replace(c.file, "@", c.added, 1)); err != nil || string(got) != want {
				t.Errorf("got %q, %v\nwant %q", got, err, want)
			}
		}
	}
}

func TestAFileThatCannotTakeAnEntryIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"tools: {slug: {source: a.js}}":                  "already has",
		"tools: ~\nrubrics: {r: {scorers: [exact]}}\n":   "nothing can be added",
		"tools: {a: {source: a.js, scorer: []}}":         "unknown key",
		"<<: {tools: {a: {source: a.js}}}\nbudget: {}\n": "nothing can be added",
	} {
		dir := folder(t, FileName, text)
		err := slugEntry.AddTo(dir)
		if got, _ := os.ReadFile(filepath.Join(dir, FileName)); err == nil || !strings.Contains(err.Error(), want) || string(got) != text {
			t.Errorf("%q became %q, with %v", text, got, err)
		}
	}
}

func TestAddingAnEntryKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has neither")
	}
	dir := folder(t, "real.yaml", "tools: {a: {source: a.js}}")
	target := filepath.Join(dir, "real.yaml")
	assertEqual(t, os.Chmod(target, 0o640), nil)
	assertEqual(t, os.Symlink(target, filepath.Join(dir, FileName)), nil)
	assertEqual(t, slugEntry.AddTo(dir), nil)
	info, _ := os.Lstat(target)
	text, _ := os.ReadFile(target)
	assertEqual(t, []any{info.Mode(), strings.Contains(string(text), "slug")}, []any{os.FileMode(0o640), true})
}

// FuzzEntry holds a proposer's text to being text, wherever it is put.
func FuzzEntry(f *testing.F) {
	for _, text := range []string{"x\"\n    allow: {state: true}", "${HOME} $${A}", "a\u0085b\u2028c\ufeffd\x7f\u202e😀", "<<", `\u0024{`, "# {a: b}, *c &d !e"} {
		f.Add(text, "tools:\n  a: {source: a.js}\n")
	}
	f.Fuzz(func(t *testing.T, text, file string) {
		if text = strings.TrimSpace(text); !utf8.ValidString(text) || len(text) > 100 {
			return
		}
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": map[string]any{text: map[string]any{"description": text}}})
		e := NewEntry{Name: "true", Source: "tools/true", Contract: contract.Contract{Description: text, InputSchema: schema}}
		dir := t.TempDir()
		_, _ = e.addedTo([]byte(file), dir) // which must not panic
		for _, old := range []string{"tools:\n  a: {source: a.js}\n", "tools: {a: {source: a.js}}"} {
			data, err := e.addedTo([]byte(old), dir)
			if err != nil || strings.Contains(string(data), "${") {
				t.Fatalf("got %q, %v", data, err)
			}
			tool := mustLoad(t, string(data)).Tools["true"]
			assertEqual(t, []any{tool.Contract.Description, tool.Allow}, []any{text, Allow{}})
		}
	})
}

func TestAContractInNoFolderReadsNothing(t *testing.T) {
	dir := folder(t, "schema.json", `{"type": "object", "title": "private"}`)
	t.Chdir(dir)
	for _, text := range []string{
		"input_schema: schema.json",
		"output_schema: " + filepath.Join(dir, "schema.json"),
		`output_schema: {$ref: "file://` + filepath.ToSlash(dir) + `/schema.json"}`,
		"output_schema: {$ref: schema.json}",
		"scorers: [exact]", "corpus: cases.jsonl", "promote: {score_threshold: 0}", "limits: {timeout: 1h}", "isolation: inline",
	} {
		_, _, err := ParseContract([]byte(text), contract.Contract{})
		if err == nil || strings.Contains(err.Error(), dir) && !strings.Contains(text, dir) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	c, allow, err := ParseContract([]byte("description: in ${HOME}\r\nallow: {read: {/a: ./data, /b: ~/$HOME}}"), contract.Contract{})
	assertEqual(t, []any{c.Description, allow.Read, err}, []any{"in ${HOME}", map[string]string{"/a": "data", "/b": filepath.FromSlash("~/$HOME")}, nil})
}
