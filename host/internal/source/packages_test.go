package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// installed is a tool as npm leaves it, with a development tool that is too large.
func installed(t *testing.T, index string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"index.ts":                     index,
		"node_modules/p/package.json":  `{"main": "main.js"}`,
		"node_modules/p/main.js":       `module.exports = require("q")`,
		"node_modules/p/binding.c":     "",
		"node_modules/q/index.js":      "module.exports = () => 1",
		"node_modules/large/index.js":  strings.Repeat(" ", MaxSize+1),
		"node_modules/.bin/unused.cmd": "",
	} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for link, target := range map[string]string{".bin/large": "../large/index.js", "linked": "q"} {
		if err := os.Symlink(target, filepath.Join(dir, "node_modules", link)); err != nil {
			t.Skip(err)
		}
	}
	return dir
}

func TestOnlyImportedPackagesAreSource(t *testing.T) {
	dir := installed(t, `export { default } from "p"`)
	files, err := Read(dir)
	want := []string{"index.ts", "node_modules/p/main.js", "node_modules/p/package.json", "node_modules/q/index.js"}
	if err != nil || !slices.Equal(files.Names(), want) {
		t.Fatalf("got %q, %v", files.Names(), err)
	}
	for _, dest := range []string{dir, t.TempDir()} {
		if err := files.WriteTo(dest); err != nil {
			t.Fatal(err)
		}
		if again, err := Read(dest); err != nil || again.Hash() != files.Hash() {
			t.Errorf("read back %q, %v", again.Names(), err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules/large/index.js")); err != nil {
		t.Errorf("writing removed a package: %v", err)
	}
}

func TestImportedPackagesObeyTheRules(t *testing.T) {
	for name, want := range map[string]string{"large": "over the limit of 2 MiB", "linked": `"node_modules/linked" is a symbolic link`} {
		if _, err := Read(installed(t, `export { default } from "`+name+`"`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
