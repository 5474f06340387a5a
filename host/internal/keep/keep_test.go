package keep

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func write(dir string, files map[string]string) {
	for name, text := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

func wantTree(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if target, notLink := os.Readlink(filepath.Join(dir, name)); notLink == nil {
			got[name] = "-> " + target
		} else if text, notFile := os.ReadFile(filepath.Join(dir, name)); notFile == nil {
			got[name] = string(text)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("%s has %q, want %q", dir, got, want)
	}
}

func TestARestoreFollowsNoLinkAndLosesNothing(t *testing.T) {
	project, outside, aside := t.TempDir(), t.TempDir(), t.TempDir()
	out := filepath.Join(project, "out")
	write(outside, map[string]string{"b": "private"})
	write(out, map[string]string{"a": "old", "sub/b": "old"})
	if err := os.Symlink(outside, filepath.Join(out, "link")); err != nil {
		t.Skip(err)
	}
	folders := Of(project, map[string]string{"/out": out, "/again": out, "/sub": filepath.Join(out, "sub")})
	saved, err := folders.Save(t.Context(), t.TempDir())
	check(err)

	write(out, map[string]string{"a": "new", "c": "new"})
	check(errors.Join(os.RemoveAll(filepath.Join(out, "sub")), os.Remove(filepath.Join(out, "link")), os.Symlink(outside, filepath.Join(out, "sub"))))
	check(errors.Join(folders.Check(saved), folders.Restore(saved, aside)))

	wantTree(t, out, map[string]string{"a": "old", "sub/b": "old", "link": "-> " + outside})
	wantTree(t, outside, map[string]string{"b": "private"})
	for name := range folders {
		wantTree(t, filepath.Join(aside, name), map[string]string{"a": "new", "c": "new", "sub": "-> " + outside})
	}
	if Of(project, map[string]string{"/out": filepath.Join(project, "other", "out")}).Check(saved) == nil {
		t.Error("the copy passes for that of another folder")
	}
}

func TestACopyOverTheLimitLeavesNothing(t *testing.T) {
	out, parent := t.TempDir(), t.TempDir()
	write(out, map[string]string{"big": ""})
	check(os.Truncate(filepath.Join(out, "big"), MaxBytes+1))
	_, err := Of(out, map[string]string{"/out": out}).Save(t.Context(), parent)
	if left, _ := os.ReadDir(parent); !errors.Is(err, errTooLarge) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}
