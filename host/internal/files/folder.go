package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// folder is a granted folder on the host. Where granted folders overlap, a file
// belongs to the innermost, by whichever mount it is reached.
type folder struct {
	path     string      // on the host, without symlinks
	guest    string      // one of its mounts, to name in a denial
	writable bool        // some mount of it is
	id       fs.FileInfo // nil if it was missing at first

	mu     sync.Mutex
	root   *os.Root // nil while it is missing
	parent *os.Root // in which to make it, if it was missing at first
}

func openFolder(path, guest string) (*folder, error) {
	f := &folder{path: path, guest: guest}
	var err error
	if f.root, err = os.OpenRoot(path); errors.Is(err, fs.ErrNotExist) {
		f.parent, err = os.OpenRoot(filepath.Dir(path))
		return f, err
	} else if err != nil {
		return nil, err
	}
	if f.id, err = f.root.Stat("."); err != nil {
		return nil, errors.Join(err, f.root.Close())
	}
	return f, nil
}

// is reports whether a located path names the folder. While it is missing, only
// the same spelling is sure to.
func (f *folder) is(path string) bool { return f.path == path || f.id != nil && samePath(f.path, path) }

// open returns the folder's root, first making the folder if it may and must.
func (f *folder) open(create bool) (*os.Root, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root != nil {
		return f.root, nil
	}
	name := filepath.Base(f.path)
	if create {
		if err := f.parent.Mkdir(name, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	var err error
	f.root, err = openChild(f.parent, name)
	return f.root, err
}

// openChild opens a folder, but not a link that was put in its place.
func openChild(parent *os.Root, name string) (*os.Root, error) {
	const replaced = refusal("the mount's folder was replaced by something else")
	named, err := parent.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !named.IsDir() {
		return nil, replaced
	}
	root, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(named, opened) {
		return nil, errors.Join(replaced, root.Close())
	}
	return root, nil
}

func (f *folder) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var errs []error
	for _, root := range []*os.Root{f.root, f.parent} {
		if root != nil {
			errs = append(errs, root.Close())
		}
	}
	return errors.Join(errs...)
}
