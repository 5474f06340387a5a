package source

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// named returns files that each hold their own name.
func named(names ...string) Files {
	f := Files{}
	for _, name := range names {
		f[name] = []byte(name + "\n")
	}
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range named(names...) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	return dir
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func wantRead(t *testing.T, path string, want Files) {
	t.Helper()
	got, err := Read(path)
	if err != nil || !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("Read(%s) = %q, %v; want %q", path, got, err, want)
	}
}

func TestRead(t *testing.T) {
	dir := folder(t, "main.go", "data/words.txt", "data/contract.yaml",
		"contract.yaml", "go.mod", "go.sum", "go.work", "data/go.mod", ".env", ".airlock/db", "vendor/x/x.s")
	wantRead(t, dir, named("main.go", "data/words.txt", "data/contract.yaml"))
	wantRead(t, filepath.Join(folder(t, "main.go", "airlock.yaml"), "main.go"), named("main.go"))
}

func TestReadRefuses(t *testing.T) {
	for name, want := range map[string]string{
		"fast.s":           "fast.s is assembly",
		"sub/fast.S":       "sub/fast.S is assembly",
		"x.c":              "x.c is C",
		"x.syso":           "x.syso is object code",
		"old.wasm":         "old.wasm is a module among source files",
		"airlock.yaml":     "could read the corpus",
		"sub/Airlock.yaml": "could read the corpus",
	} {
		_, err := Read(folder(t, "main.go", name))
		wantError(t, err, want)
	}
	for _, name := range []string{"tool.py", "tool.toml"} {
		_, err := Read(filepath.Join(folder(t, name), name))
		wantError(t, err, name+": no .go, .js or .ts file")
	}
}

func TestReadRefusesLinks(t *testing.T) {
	dir := folder(t, "main.go")
	link := filepath.Join(dir, "link.go")
	if err := os.Symlink("main.go", link); err != nil {
		t.Skip(err)
	}
	for _, path := range []string{dir, link} {
		_, err := Read(path)
		wantError(t, err, `"link.go" is a symbolic link`)
	}
}

func TestReadLimits(t *testing.T) {
	for name, limit := range map[string]int64{"main.go": 2, "tool.wasm": 64} {
		path := filepath.Join(folder(t, name), name)
		must(t, os.Truncate(path, limit<<20))
		_, err := Read(path)
		must(t, err)
		must(t, os.Truncate(path, limit<<20+1))
		_, err = Read(path)
		wantError(t, err, fmt.Sprintf("over the limit of %d MiB", limit))
	}
}

func TestCheck(t *testing.T) {
	for name, want := range map[string]string{
		"../x.go":      "not a portable file name",
		"/x.go":        "not a portable file name",
		`a\b.go`:       "not a portable file name",
		"a\x1b.go":     "not a portable file name",
		"go.mod":       "go.mod cannot be part of a source",
		".git/config":  ".git cannot be part of a source",
		"Main.go":      "would be the same file",
		"main.go/x.go": "would be the same file",
	} {
		wantError(t, named("main.go", name).Check(), want)
	}
	many := Files{}
	for i := range MaxFiles + 1 {
		many[fmt.Sprint(i, ".go")] = nil
	}
	wantError(t, many.Check(), "limit of 1000 files")
}

func TestHash(t *testing.T) {
	if (Files{"better.go": []byte("x")}).Hash() != (Files{"tool.go": []byte("x")}).Hash() {
		t.Error("renaming a lone file changed the hash")
	}
	seen := map[string]Files{}
	for _, f := range []Files{
		{"a.go": []byte("x")},
		{"a.go": []byte("y")},
		{"a.wasm": []byte("x")},
		{"a.go": []byte("x"), "b": nil},
		{"a.go": []byte("x"), "c": nil},
		{"a.go": nil, "b": []byte("x")},
	} {
		if other, ok := seen[f.Hash()]; ok {
			t.Errorf("%q and %q share a hash", f, other)
		}
		seen[f.Hash()] = f
	}
}

func TestStoredForm(t *testing.T) {
	const stored = "airlock source 1\n\x00\x00\x00\x01a\x00\x00\x00\x02a\n\x00\x00\x00\x01b\x00\x00\x00\x02b\n"
	if got := named("b", "a").Marshal(); string(got) != stored {
		t.Errorf("Marshal gave %q", got)
	}
	if got, err := Unmarshal([]byte(stored)); err != nil || !maps.EqualFunc(got, named("a", "b"), bytes.Equal) {
		t.Errorf("Unmarshal gave %q, %v", got, err)
	}
	_, err := Unmarshal([]byte(stored[:len(stored)-1]))
	wantError(t, err, "damaged")
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(named("main.go", "data/a").Marshal())
	f.Fuzz(func(t *testing.T, stored []byte) {
		if files, err := Unmarshal(stored); err == nil && !bytes.Equal(files.Marshal(), stored) {
			t.Errorf("%q does not round-trip", stored)
		}
	})
}

func TestWriteToFolder(t *testing.T) {
	dir := folder(t, "old.go", "gone/deep/x.go", "data", "kept/.keep", "kept/x.go", "contract.yaml", "go.mod", ".env")
	files := named("main.go", "data/words.txt")
	must(t, files.WriteTo(dir))
	wantRead(t, dir, files)

	var left []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		left = append(left, name)
		return err
	}))
	if want := strings.Fields(". .env contract.yaml data data/words.txt go.mod kept kept/.keep main.go"); !slices.Equal(left, want) {
		t.Errorf("left %q, want %q", left, want)
	}

	fresh := filepath.Join(t.TempDir(), "tools", "new")
	must(t, files.WriteTo(fresh))
	wantRead(t, fresh, files)
}

func TestWriteToFile(t *testing.T) {
	dir := folder(t, "tool.go", "other.go")
	for _, name := range []string{"tool.go", "new/fresh.go"} {
		dest := filepath.Join(dir, name)
		must(t, named("better.go").WriteTo(dest))
		wantRead(t, dest, Files{filepath.Base(name): []byte("better.go\n")})
	}
	other := filepath.Join(dir, "other.go")
	wantError(t, named("a.go", "b.go").WriteTo(other), "has 2 files")
	wantError(t, named("a.wasm").WriteTo(other), "is a .wasm file")
	wantRead(t, other, named("other.go"))
}

func TestWriteToSparesOtherFolders(t *testing.T) {
	for _, names := range [][]string{{"thesis.txt"}, {"main.go", "airlock.yaml"}} {
		dir := folder(t, names...)
		wantError(t, named("new.go").WriteTo(dir), "will not overwrite")
		_, err := os.Stat(filepath.Join(dir, names[0]))
		must(t, err)
	}
}

func TestDiff(t *testing.T) {
	before := Files{"a.go": []byte("one\n"), "bin": {0}, "gone": []byte("x\n"), "same": []byte("s\n")}
	after := Files{"a.go": []byte("two\n"), "bin": {1}, "new": nil, "same": []byte("s\n")}
	const want = "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-one\n+two\n" +
		"Binary files a/bin and b/bin differ\n" +
		"--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n" +
		"--- /dev/null\n+++ b/new\n"
	if got := Diff(before, after); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := Diff(named("a.go"), named("b.go")); got != "--- a/a.go\n+++ b/b.go\n@@ -1 +1 @@\n-a.go\n+b.go\n" {
		t.Errorf("lone files: got\n%s", got)
	}
}
