package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/airlock/airlock/host/internal/bundle"
)

// WriteTo makes [Read] of dest give these files.
//
// In a folder it removes the files that Read would take and that this source
// lacks, and keeps those that Read leaves out. It refuses a folder that holds
// something other than a source. A file can be replaced only by a lone file of
// the same kind. A dest that does not exist is a file if it is named like a
// source file or a module, and otherwise a folder. In node_modules it removes nothing.
func (f Files) WriteTo(dest string) error {
	if err := f.write(filepath.Clean(dest)); err != nil {
		return fmt.Errorf("%s: %w", dest, err)
	}
	return nil
}

func (f Files) write(dest string) error {
	if err := f.Check(); err != nil {
		return err
	}
	info, err := os.Lstat(dest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if kind := ext(filepath.Base(dest)); kind == ".go" || kind == ".wasm" || bundle.IsScript(dest) || isYAML(dest) && f.IsRecipe() {
			return f.writeFile(dest)
		}
		return f.writeFolder(dest)
	case err != nil:
		return err
	case info.IsDir():
		return f.writeFolder(dest)
	case info.Mode().IsRegular():
		return f.writeFile(dest)
	default:
		return errors.New("not a regular file or folder")
	}
}

func (f Files) writeFile(dest string) error {
	name, ok := f.lone()
	if !ok {
		return fmt.Errorf("this version has %d files: point the tool's source at a folder", len(f))
	}
	if ext(name) != ext(filepath.Base(dest)) {
		return fmt.Errorf("this version is a %s file: point the tool's source at one, or at a folder", ext(name))
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return err
	}
	return os.WriteFile(dest, f[name], 0o666)
}

func (f Files) writeFolder(dest string) error {
	if err := os.MkdirAll(dest, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dest)
	if err != nil {
		return err
	}
	defer root.Close()

	// Removal comes first, since a stale file may hold a new folder's name.
	if err := f.removeStale(root); err != nil {
		return err
	}
	for _, name := range f.Names() {
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(name, f[name], 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (f Files) removeStale(root *os.Root) error {
	old := listing{}
	err := old.addFolder(root)
	if err == nil && len(old) > 0 {
		err = old.check()
	}
	if err != nil {
		return fmt.Errorf("will not overwrite a folder that is not a source: %w", err)
	}
	for name := range old {
		if _, keep := f[name]; keep {
			continue
		}
		if err := root.Remove(name); err != nil {
			return err
		}
		// Remove fails on the first folder that still holds something.
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return nil
}
