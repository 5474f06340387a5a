package fingerprint

import (
	"bytes"
	"slices"
	"testing"

	"github.com/airlock/airlock/host/internal/source"
)

func of(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	files := source.Files{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		files[pair[0]] = []byte(pair[1])
	}
	sum, err := Of(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	return sum
}

func TestWhatCounts(t *testing.T) {
	const pkg, def = "package main\n", "export default "
	for _, c := range []struct {
		file, a, b string
		same       bool
	}{
		{"a.go", pkg + "func f() { g(1, 2); h() }", "// Doc.\r\npackage main\r\n\r\nfunc f() {\n\tg(1, /* so */\n\t\t2,\n\t)\n\th() // too\n}\n", true},
		{"a.go", pkg + `var s = "a b"`, pkg + `var s = "a  b"`, false},
		{"a.go", pkg + "var s = `a // b`", pkg + "var s = `a // c`", false},
		{"a.go", pkg + "func f() { return\ng() }", pkg + "func f() { return g() }", false},
		{"a.go", pkg + "type T[P *C,] int", pkg + "type T[P *C] int", false},
		{"a.go", pkg + "//go:wasmexport a\nfunc f() {}", pkg + "//go:wasmexport b\nfunc f() {}", false},
		{"a.go", pkg + "//go:wasmexport a\nfunc f() {}", pkg + "// go:wasmexport a\nfunc f() {}", false},
		{"a.go", "// +build x\n\n" + pkg, "// +build x\n" + pkg, false},
		{"a.go", pkg + "//go:embed a.go\nvar s string // 1", pkg + "//go:embed a.go\nvar s string // 2", false},
		{"a.go", pkg + "//go:embed *\nvar s embed.FS // 1", pkg + "//go:embed *\nvar s embed.FS // 2", false},
		{"a.go", pkg + "var _ = f()", pkg + "var _ = f(,)", false},

		{"a.ts", def + "(a: any) => ({b: 'x'})", "/** Doc. */\r\n" + def + "(a: {}) => (\n{\n  // why\n  b: \"x\",\n});", true},
		{"a.js", def + "() => { return\n1 }", def + "() => { return 1 }", false},
		{"a.js", def + "(a) => { if (a) /a b/.test(a) }", def + "(a) => { if (a) /a  b/.test(a) }", false},
		{"a.js", def + "(a) => `${a} // 1`", def + "(a) => `${a} // 2`", false},
		{"a.js", def + "(", def + " (", false},

		{"a.yaml", "prompt: Hi\nsteps: [a, b]", "# Doc.\nprompt: \"Hi\"\n\nsteps:\n  - a # why\n  - b\n", true},
		{"a.yaml", "prompt: |\n  a\n  # b\n", "prompt: |\n  a\n  # c\n", false},
		{"a.yaml", "a: 1", `a: "1"`, false},
		{"a.yaml", "a: 1\nb: 2", "b: 2\na: 1", false},
		{"a.yaml", "a: [[1], 2]", "a: [[1, 2]]", false},
		{"a.yaml", "a: 1\n---\nb", "a: 1\n---\nc", false},
		{"a.wasm", "a b", "a  b", false},
	} {
		if same := of(t, c.file, c.a) == of(t, c.file, c.b); same != c.same {
			t.Errorf("%q and %q: same is %v", c.a, c.b, same)
		}
	}
}

func TestDataCountsByItsBytes(t *testing.T) {
	for _, c := range []struct{ file, code, comment string }{
		{"a.go", "package main\n//go:embed d.txt\nvar s string\n", "// so"},
		{"a.js", `import d from "./d.txt"; export default () => d;`, "// so"},
		{"recipe.yaml", "prompt: {file: d.txt}\n", "# so"},
	} {
		first := of(t, c.file, c.code, "d.txt", "a b")
		if first == of(t, c.file, c.code, "d.txt", "a  b") || first != of(t, c.file, c.code+c.comment, "d.txt", "a b") {
			t.Errorf("%s: the data must count, and a comment beside it must not", c.file)
		}
	}
}

// FuzzGo holds that a comment at either end changes no tokens, and that a declaration does.
func FuzzGo(f *testing.F) {
	f.Add("package p\n//go:noinline\nfunc f(a,\n) { for ;; {} }")
	f.Add("package p; var s = `\r\n`")
	f.Fuzz(func(t *testing.T, text string) {
		of(t, "a.go", text)
		wrapped, longer := []byte("// a\n"+text+"\n/* b */"), []byte(text+"\nvar _ int")
		if !parses([]byte(text)) || !parses(wrapped) {
			return
		}
		if was := tokens([]byte(text)); !bytes.Equal(was, tokens(wrapped)) || bytes.Equal(was, tokens(longer)) {
			t.Errorf("the tokens are\n%s", was)
		}
	})
}
