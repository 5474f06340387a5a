package bundle

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// filesOf takes names and contents in turn.
func filesOf(pairs ...string) map[string][]byte {
	files := map[string][]byte{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = []byte(pair[1])
	}
	return files
}

const right, wrong = `export default () => "right"`, `export default () => "wrong"`

func from(path string) string { return fmt.Sprintf("export { default } from %q", path) }

// inPackage is a source that imports from the package p, which has this manifest.
func inPackage(importPath, manifest string) []string {
	return []string{
		"index.ts", from(importPath), "node_modules/p/package.json", manifest,
		"node_modules/p/lib/right.js", right, "node_modules/p/wrong.js", wrong, "node_modules/p/index.js", wrong,
	}
}

func TestResolving(t *testing.T) {
	for name, pairs := range map[string][]string{
		"a lone file":         {"Tool.TS", right},
		"a byte order mark":   {"a.js", "\uFEFF" + right + "\r\n"},
		"UTF-16":              {"a.js", "\xff\xfe" + strings.Join(strings.Split(right, ""), "\x00") + "\x00"},
		"index":               {"index.js", right, "main.js", wrong},
		"the only script":     {"a.ts", right, "a.d.ts", "", "notes.md", ""},
		"beside its test":     {"a.ts", right, "a.test.mjs", `import "node:test"`},
		"main, as compiled":   {"package.json", `{"main": "src/a.js"}`, "src/a.ts", right, "index.js", wrong},
		"a missing main":      {"package.json", `{"main": "dist/a.js"}`, "index.ts", right},
		"a folder":            {"index.ts", from("./lib"), "lib/index.ts", from("../a"), "a.mjs", right},
		"JSON":                {"index.ts", `import a from "./a.json"; export default () => a`, "a.json", `"right"`},
		"CommonJS":            {"index.js", `module.exports = require("@s/p")`, "node_modules/@s/p/index.js", `module.exports = () => "right"`},
		"the nearest package": {"index.ts", from("p"), "node_modules/p/index.js", from("q"), "node_modules/p/node_modules/q/index.js", right, "node_modules/q/index.js", wrong},
		"imports":             {"index.ts", from("#a"), "package.json", `{"imports": {"#a": {"node": "./b.js", "default": "./a.js"}}}`, "a.js", right},
		"a disabled built-in": {"index.js", `require("fs");` + right, "package.json", `{"browser": {"fs": false}}`},
		"require in a string": {"a.js", `export default () => ["right", 'require("./" + x) import("./" + x)']`},
		"a variable path":     {"a.js", `export default x => x ? require(x.y) : "right"`},
		"main":                inPackage("p", `{"main": "lib/right"}`),
		"module":              inPackage("p", `{"main": "wrong.js", "module": "lib/right.js"}`),
		"browser":             inPackage("p", `{"browser": {"./index.js": "./lib/right.js"}}`),
		"a subpath":           inPackage("p/lib/right", `{}`),
		"exports":             inPackage("p", `{"main": "wrong.js", "exports": "./lib/right.js"}`),
		"conditions":          inPackage("p", `{"exports": {"require": "./wrong.js", "import": [{"node": "./wrong.js"}, "./lib/right.js"], "default": "./wrong.js"}}`),
		"patterns":            inPackage("p/x/right", `{"exports": {"./x/*": "./lib/*.js", "./*": "./wrong.js"}}`),
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Build(t.Context(), filesOf(pairs...))
			if err != nil || !strings.Contains(s.Code, `"right`) || strings.Contains(s.Code, `"wrong"`) {
				t.Errorf("got %v:\n%s", err, s.Code)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		want  string
		pairs []string
	}{
		{`lib/a.ts:2:9: Unexpected "="`, []string{"index.ts", from("./lib/a"), "lib/a.ts", "\nlet a = = 1"}},
		{`a.js:2:9: Unexpected "="`, []string{"a.js", "require('p')\nlet a = = 1"}},
		{"a.ts has no default export", []string{"a.ts", "export const a = 1"}},
		{`index.js:1:10: No matching export in "a.ts"`, []string{"index.js", from("./a"), "a.ts", "export const a = 1"}},
		{"name its folder as the source", []string{"a.ts", from("./b")}},
		{`there is no file "./b"`, []string{"index.ts", from("./b"), "a.ts", ""}},
		{"run npm install", []string{"index.ts", from("p"), "a.ts", ""}},
		{`a.ts:1:25: "node:fs" is built into Node`, []string{"a.ts", from("node:fs")}},
		{`"fs/promises" is built into Node`, []string{"a.ts", from("fs/promises")}},
		{"outside the source's folder", []string{"a.ts", from("../b")}},
		{"outside the source's folder", []string{"a.ts", from("/b")}},
		{"outside the source's folder", []string{"a.ts", from("data:text/javascript,export default 1")}},
		{"outside the source's folder", inPackage("p", `{"exports": "../../../a.js"}`)},
		{`node_modules/p/package.json does not offer "p/wrong.js"`, inPackage("p/wrong.js", `{"exports": "./index.js"}`)},
		{"node_modules/p/package.json", inPackage("p", `{"main": `)},
		{"a.css cannot be imported", []string{"index.ts", `import "./a.css"`, "a.css", ""}},
		{"nested too deeply", []string{"a.js", "export default x => " + strings.Repeat("!", 300_000) + "x"}},
		{"which file to start from", []string{"a.ts", right, "b.ts", right}},
	} {
		if _, err := Build(t.Context(), filesOf(c.pairs...)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.pairs, err, c.want)
		}
	}
}

// The working folder holds all that esbuild would read if it were left to itself.
func TestTheDiskIsOutOfReach(t *testing.T) {
	dir := t.TempDir()
	for name, data := range filesOf(
		"disk.js", wrong, "tsconfig.json", "damaged", "package.json", "damaged",
		"a.map", `{"version": 3, "sources": ["disk.js"], "mappings": "AAAA"}`,
	) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	s, err := Build(t.Context(), filesOf("a.ts", right+"\n//# sourceMappingURL=file://"+filepath.ToSlash(dir)+"/a.map"))
	if err != nil || strings.Contains(s.Lines+s.Code, "disk") {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := Build(t.Context(), filesOf("a.ts", from("./disk.js"))); err == nil {
		t.Error("it imported a file from the disk")
	}
	for _, computed := range []string{
		`require("./" + x)`, "require(`./${x}.js`)", `import("./" + x)`, "import /* c */ (`./${x}`)", `(require)("." + "/" + x)`,
		`requ\u0069re("./" + x)`, `require!<string>("./" + x)`, `module.require("./" + x)`,
		`import(x.y() ? "./" + x : "a")`, `import.defer("./" + x)`, `require("./" + x + ")")`, `import("./" + x, {with: {type: "json"}})`,
	} {
		if _, err := Build(t.Context(), filesOf("a.ts", "export default x => "+computed)); err == nil || !strings.Contains(err.Error(), "a.ts imports a computed path") {
			t.Errorf("%s: got %v", computed, err)
		}
	}
}

func TestLinesLeadToTheSource(t *testing.T) {
	s, err := Build(t.Context(), filesOf("index.ts", from("./lib/a"), "lib/a.ts", strings.Repeat("\n", 40)+"type A = 1\nexport default x => x\n  .first()\n  .second()"))
	var table struct {
		Files []string
		Lines [][]int
	}
	if err != nil || json.Unmarshal([]byte(s.Lines), &table) != nil {
		t.Fatal(s, err)
	}
	before, _, _ := strings.Cut(s.Code, "second")
	runs := table.Lines[strings.Count(before, "\n")]
	if last := runs[len(runs)-3:]; table.Files[last[1]] != "lib/a.ts" || last[2] != 44 {
		t.Errorf("got %s for\n%s", s.Lines, s.Code)
	}
}

func FuzzRuns(f *testing.F) {
	f.Add(";AAAA,SAASA;AACgB,gBCDA")
	f.Fuzz(func(t *testing.T, mappings string) {
		if got, want := len(runs(mappings)), strings.Count(mappings, ";")+1; got != want {
			t.Errorf("got %d lines, want %d", got, want)
		}
	})
}

func FuzzResolve(f *testing.F) {
	f.Add("p/x/right", `{"exports": {"./x/*": [{"import": "./lib/*.js"}]}}`)
	f.Add("p", `{"main": "lib", "browser": {"./index.js": false}}`)
	f.Fuzz(func(t *testing.T, importPath, manifest string) {
		files := filesOf(inPackage("", manifest)...)
		for _, importer := range []string{"index.ts", "node_modules/p/index.js"} {
			if name, err := (tree{files: files}).resolve(importPath, importer, false); err == nil && name != disabled && files[name] == nil {
				t.Errorf("%q leads to %q, which is not in the source", importPath, name)
			}
		}
	})
}
