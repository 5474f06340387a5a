package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Read reads a Go, JavaScript, TypeScript, recipe or .wasm file, or a folder with
// plain data too. It leaves out dot files, contract.yaml, vendor, go.mod and its kin,
// and whatever in node_modules is not imported. It refuses symbolic links, special
// files, code in other languages, a folder that holds airlock.yaml, and anything
// past a limit, all before it reads the contents.
func Read(path string) (Files, error) {
	files, err := read(filepath.Clean(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return files, nil
}

func read(path string) (Files, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller adds the path
	}
	dir := path
	if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	found := listing{}
	if info.IsDir() {
		err = found.addFolder(root)
	} else {
		err = found.addFile(info.Name(), info)
	}
	if err != nil {
		return nil, err
	}
	if err := found.check(); err != nil {
		return nil, err
	}
	files := make(Files, len(found))
	for name, size := range found {
		if files[name], err = readFile(root, name, size); err != nil {
			return nil, err
		}
	}
	if info.IsDir() && files.IsScript() {
		err = files.addPackages(root)
	}
	return files, err
}

func (l listing) addFolder(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isProject(name):
			return errProject
		case (leftOut(name) || inPackages(name)) && entry.IsDir():
			return fs.SkipDir
		case leftOut(name) || inPackages(name) || entry.IsDir():
			return nil
		case len(l) == MaxFiles:
			return errTooMany
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return l.addFile(name, info)
	})
}

func (l listing) addFile(name string, info fs.FileInfo) error {
	l[name] = info.Size()
	return checkRegular(name, info)
}

func checkRegular(name string, info fs.FileInfo) error {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%q is a symbolic link, which could bring in any file on this machine: use what it points to", name)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%q is not a regular file", name)
	}
	return nil
}

// readFile reads no more than the size that passed the limits.
func readFile(root *os.Root, name string, size int64) ([]byte, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, size+1))
	if err == nil && int64(len(data)) != size {
		err = fmt.Errorf("%s changed while it was read: try again", name)
	}
	return data, err
}
