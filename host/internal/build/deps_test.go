package build

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func operatorDeps(t *testing.T, dir, goMod string) Deps {
	t.Helper()
	writeFile(t, filepath.Join(dir, "go.mod"), goMod)
	deps, err := ReadDeps(filepath.Join(dir, "main.go"))
	must(t, err)
	return deps
}

func TestDownloadedDependency(t *testing.T) {
	// This package imports golang.org/x/mod, so it has been downloaded.
	goMod, err := os.ReadFile("../../../go.mod")
	must(t, err)
	goSum, err := os.ReadFile("../../../go.sum")
	must(t, err)
	require := "require " + string(regexp.MustCompile(`golang.org/x/mod \S+`).Find(goMod))
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "go.sum"), string(goSum))
	deps := operatorDeps(t, dir, "\uFEFFmodule example.com/t\r\ngo 1.22\r\nrequire "+airlockModule+" v0.9.0\r\n"+require)

	files := program(`import _ "golang.org/x/mod/semver"`)
	mustBuild(t, Builder{}, files, deps)

	_, err = Builder{}.Module(t.Context(), program(`import _ "golang.org/x/sync/errgroup"`), deps)
	wantFailure(t, err, true, "cannot import golang.org/x/sync/errgroup")

	t.Setenv("GOMODCACHE", t.TempDir())
	_, err = Builder{}.Module(t.Context(), files, deps)
	wantFailure(t, err, false, "go mod download")
}

func TestLocalDependency(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "my lib", "go.mod"), "module example.com/lib\ngo 1.22\n")
	deps := operatorDeps(t, filepath.Join(dir, "tool"),
		"module t\nrequire example.com/lib v0.0.0\nreplace example.com/lib => \"../my lib\"\nreplace "+airlockModule+" => ../absent\n")
	files := program("import (_ \"embed\"; \"example.com/lib\")\n//go:embed go.mod\nvar mod string\nfunc init() { println(lib.Word, mod) }")

	b := Builder{CacheDir: t.TempDir()}
	for _, word := range []string{"first-word", "edited-word"} {
		writeFile(t, filepath.Join(dir, "my lib", "lib.go"), "package lib\nconst Word = `"+word+"`")
		module := mustBuild(t, b, files, deps)
		if !bytes.Contains(module, []byte(word)) {
			t.Errorf("the module lacks %q", word)
		}
		if bytes.Contains(module, []byte("../airlock")) {
			t.Error("go:embed reached the build's go.mod")
		}
	}
}

func TestReadDeps(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "go.mod"), "module t\nrequier x v1\n")
	writeFile(t, filepath.Join(dir, "tool", "main.go"), "")
	if deps, err := ReadDeps(filepath.Join(dir, "tool")); err != nil || deps.mod != nil {
		t.Errorf("a parent's go.mod was read: %q, %v", deps.mod, err)
	}
	_, err := ReadDeps(dir)
	wantFailure(t, err, false, "go.mod:2: unknown directive")
}
