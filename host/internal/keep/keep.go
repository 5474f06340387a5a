// Package keep copies a tool's writable folders, and puts a copy back.
//
// A plugin has written what is in them, so it works through os.Root and copies a link
// as a link. It keeps permissions and the times of files; not owners, hard links,
// pipes, sockets or devices. A copy is not of one instant if the folder is in use.
package keep

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// The limits of one copy, over all its folders.
const (
	MaxBytes   = 256 << 20
	MaxEntries = 20_000
)

// Folders maps the name that each folder has in a copy to its path.
type Folders map[string]string

// Of takes the grants of the project in dir. A folder inside another goes with that one.
func Of(dir string, grants map[string]string) Folders {
	paths := slices.Collect(maps.Values(grants))
	folders := Folders{}
	for _, path := range paths {
		if slices.ContainsFunc(paths, func(outer string) bool { _, in := within(outer, path); return in && outer != path }) {
			continue
		}
		key, _ := within(dir, path) // so that the project can be moved
		folders[fmt.Sprintf("%s-%.4x", filepath.Base(path), sha256.Sum256([]byte(key)))] = path
	}
	return folders
}

// within returns path as dir sees it, if it is inside, and otherwise as it is.
func within(dir, path string) (string, bool) {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel, true
	}
	return path, false
}

// Save makes a new copy under parent, and returns its path. A folder that does not
// exist yet counts as empty. If it fails, it leaves nothing.
func (f Folders) Save(ctx context.Context, parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	left := &allowance{MaxBytes, MaxEntries}
	for name, path := range f {
		err := os.Mkdir(filepath.Join(dir, name), 0o700)
		if _, missing := os.Stat(path); err == nil && !errors.Is(missing, fs.ErrNotExist) {
			err = copyTree(ctx, path, filepath.Join(dir, name), left)
		}
		if err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir, nil
}

// Check fails unless the copy has each of the folders.
func (f Folders) Check(saved string) error {
	for name, path := range f {
		if _, err := os.Stat(filepath.Join(saved, name)); err != nil {
			return fmt.Errorf("the copy has nothing of %s: it was not granted then, or the copy was removed", path)
		}
	}
	return nil
}

// Restore moves what is in the folders to aside, and fills them from the copy. The
// folders themselves stay, since a server holds them open.
//
// It duplicates the copy in aside first. So if they are on one disk, the folders are
// touched only by renames, and not at all if the disk has no room.
func (f Folders) Restore(saved, aside string) error {
	staged, err := os.MkdirTemp(aside, "incoming")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := copyTree(context.Background(), saved, staged, unlimited()); err != nil {
		return err
	}
	for name, path := range f {
		if err := errors.Join(os.MkdirAll(path, 0o777), os.Mkdir(filepath.Join(aside, name), 0o700)); err != nil {
			return err
		}
		if err := empty(path, filepath.Join(aside, name)); err != nil {
			return err
		}
		if err := empty(filepath.Join(staged, name), path); err != nil {
			return err
		}
	}
	return nil
}

func unlimited() *allowance { return &allowance{math.MaxInt64, math.MaxInt} }

// empty moves a folder's entries into another, by copying them if that is on another disk.
func empty(dir, into string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	unmoved := slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return os.Rename(filepath.Join(dir, e.Name()), filepath.Join(into, e.Name())) == nil
	})
	if len(unmoved) == 0 {
		return nil
	}
	if err := copyTree(context.Background(), dir, into, unlimited()); err != nil {
		return err
	}
	for _, e := range unmoved {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, e.Name())))
	}
	return err
}
