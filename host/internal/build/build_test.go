package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/source"
)

// program is the smallest source that builds, with text from line 2 on.
func program(text string) source.Files {
	return source.Files{"main.go": []byte("package main\n" + text + "\n//go:wasmexport noop\nfunc noop() {}\nfunc main() {}\n")}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustBuild(t *testing.T, b Builder, files source.Files, deps Deps) []byte {
	t.Helper()
	module, err := b.Module(t.Context(), files, deps)
	must(t, err)
	return module
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o777))
}

// wantFailure checks an error's text, and whether it blames the source.
func wantFailure(t *testing.T, err error, sourceAtFault bool, want string) {
	t.Helper()
	_, blamed := errors.AsType[*Error](err)
	if err == nil || blamed != sourceAtFault || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %T: %v\nwant %q, source at fault: %v", err, err, want, sourceAtFault)
	}
	if strings.Contains(err.Error(), "airlock-build-") || len(err.Error()) > 8<<10 {
		t.Errorf("the message has a temporary path or is too long:\n%v", err)
	}
}

func TestSourceAtFault(t *testing.T) {
	const sdkImport = "package main\nimport \"" + sdkPackage + "\"\nfunc f(int) (int, error) { return 0, nil }\n"
	file := func(text string) source.Files { return source.Files{"main.go": []byte(text)} }
	with := func(files source.Files, name, text string) source.Files {
		files[name] = []byte(text)
		return files
	}
	var flood strings.Builder
	for i := range 100 {
		fmt.Fprintf(&flood, "import _ \"no%d/%s\"\n", i, strings.Repeat("x", 200))
	}
	for name, c := range map[string]struct {
		files source.Files
		want  string
	}{
		"type error":      {program(`var x int = "s"`), `main.go:2:13: cannot use "s"`},
		"syntax error":    {program(`func (`), "main.go:4:"},
		"empty file":      {file(""), "main.go:1:1: expected 'package'"},
		"in a subpackage": {with(program(`import _ "local/sub"`), "sub/s.go", "package sub\nvar X = y"), "s.go:2:9: undefined: y"},
		"two packages":    {with(program(""), "other.go", "package other"), "found packages"},
		"undeclared":      {program(`import _ "golang.org/x/mod/semver"`), "main.go:2:8: cannot import golang.org/x/mod/semver: it is not in"},
		"the host":        {program(`import _ "` + airlockModule + `/host"`), "main.go:2:8: "},
		"reserved import": {program(`import _ "all"`), `"all"`},
		"relative import": {program(`import _ "../sdk"`), "relative import"},
		"link error":      {program("//go:wasmexport invoke\nfunc f() {}\n//go:wasmexport airlock_reseed\nfunc g() {}"), "airlock_reseed"},
		"all excluded":    {source.Files{"a_linux.go": program("")["main.go"], "data": nil}, "build constraints exclude"},
		"ignored name":    {source.Files{"_a.go": program("")["main.go"]}, "no Go files"},
		"odd name":        {source.Files{"-a.go": program("")["main.go"]}, "invalid input file name"},
		"many errors":     {program(flood.String()), "(more errors left out)"},
		"embed outside":   {program("import _ \"embed\"\n//go:embed ../build.mod\nvar s string"), "main.go:3:12: pattern ../build.mod: invalid pattern"},
		"line directive":  {program("//line /elsewhere/corpus.jsonl:1"), "main.go:2: line and cgo directives"},
		"inline line":     {program("var x = /*line other.go:1*/ 1"), "main.go:2: line and cgo directives"},
		"cgo":             {program(`import "C"`), "main.go:2: cgo is not available"},
		"assembly":        {with(program(""), "a.s", `#include "other"`), "a.s is assembly"},
		"go.mod":          {with(program(""), "go.mod", "module x"), "go.mod cannot be part of a source"},
		"UTF-16":          {file("\xff\xfep\x00"), "main.go:1: the file is UTF-16"},
		"no main":         {file(sdkImport + "func init() { sdk.Tool(f) }"), "has no main"},
		"no handler":      {file(sdkImport + "var _ sdk.Score\nfunc main() {}"), "registers no handler"},
		"handler in main": {file(sdkImport + "func main() { sdk.Tool(f) }"), "main.go:4: main never runs"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Builder{}.Module(t.Context(), c.files, Deps{})
			wantFailure(t, err, true, c.want)
		})
	}
}

func TestInspectFindsARenamedSDK(t *testing.T) {
	for name, call := range map[string]string{"": "sdk.Tool", "s": "s.Scorer[int, int]", ".": "Critic"} {
		text := fmt.Sprintf("package main\nimport %s %q\nfunc init() { %s(f) }\nfunc main() {}", name, sdkPackage, call)
		if err := inspect(source.Files{"main.go": []byte(text)}, Deps{}); err != nil {
			t.Errorf("%s: %v", call, err)
		}
	}
}

func TestSameBytesWhateverTheSetting(t *testing.T) {
	files := program("")
	files["main.go"] = append([]byte("\uFEFF//go:build ignore\r\n\r\n"), files["main.go"]...)
	first := mustBuild(t, Builder{}, files, Deps{})

	t.Setenv("GOFLAGS", "-gcflags=-N")
	t.Setenv("GOWASM", "satconv")
	odd := filepath.Join(t.TempDir(), "a b")
	writeFile(t, filepath.Join(odd, "go.work"), "not a workspace")
	t.Setenv("TMPDIR", odd)
	if !bytes.Equal(first, mustBuild(t, Builder{}, files, Deps{})) {
		t.Error("two builds differ")
	}
	if left, _ := os.ReadDir(odd); len(left) != 1 {
		t.Errorf("the build left %v behind", left)
	}
}

func TestCache(t *testing.T) {
	b := Builder{CacheDir: t.TempDir()}
	first := mustBuild(t, b, program(""), Deps{})

	noTime := Builder{CacheDir: b.CacheDir, Timeout: time.Nanosecond} // any real build fails
	if !bytes.Equal(first, mustBuild(t, noTime, program(""), Deps{})) {
		t.Error("the cached module differs")
	}
	_, err := noTime.Module(t.Context(), program("// changed"), Deps{})
	wantFailure(t, err, true, "time limit")

	entries, _ := filepath.Glob(filepath.Join(b.CacheDir, "built", "*"))
	must(t, os.Truncate(entries[0], 1000))
	if !bytes.Equal(first, mustBuild(t, b, program(""), Deps{})) {
		t.Error("a damaged entry was served")
	}
}

func TestPruneKeepsTheNewest(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"a", "c", "b"} {
		writeFile(t, filepath.Join(dir, name), "")
		must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(int64(1e9+i), 0)))
	}
	prune(dir, 1)
	if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "b" {
		t.Errorf("left %v", left)
	}
}

func TestMemoryCap(t *testing.T) {
	_, err := Builder{Memory: 100 << 20}.Module(t.Context(), program("var Big = [400 << 20]byte{400<<20 - 1: 1}"), Deps{})
	wantFailure(t, err, true, "memory limit of 100 MiB")
}

func TestCancelIsNotTheSourcesFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Builder{}.Module(ctx, program(""), Deps{})
	wantFailure(t, err, false, "context canceled")
}

func TestWithoutGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Builder{}.Module(t.Context(), program(""), Deps{})
	wantFailure(t, err, false, "not on PATH")

	if got := mustBuild(t, Builder{}, source.Files{"tool.wasm": []byte("\x00asm")}, Deps{}); string(got) != "\x00asm" {
		t.Errorf("a prebuilt module became %q", got)
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(program(`import . "` + sdkPackage + `"`)["main.go"])
	f.Fuzz(func(t *testing.T, text []byte) {
		if inspect(source.Files{"main.go": append(text, "\n//line x:1\n"...)}, Deps{}) == nil {
			t.Error("a line directive got through")
		}
		if err := inspect(source.Files{"main.go": text}, Deps{}); err != nil {
			wantFailure(t, err, true, "")
		}
	})
}
