package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/airlock/airlock/host/internal/abi"
)

// The modes of what a plugin makes, before the umask.
const fileMode, folderMode = 0o666, 0o777

// disk is the tree of real files.
type disk struct{}

// inRoot runs an operation on the root of a place's folder.
func inRoot[T any](p place, op func(root *os.Root, name string) (T, error)) (T, error) {
	root, err := p.folder.open(true)
	if err != nil {
		var none T
		return none, err
	}
	return op(root, p.path)
}

func changeInRoot(p place, op func(root *os.Root, name string) error) error {
	_, err := inRoot(p, func(root *os.Root, name string) (any, error) { return nil, op(root, name) })
	return err
}

func openPlace(p place, flags int) (*os.File, error) {
	return inRoot(p, func(root *os.Root, name string) (*os.File, error) {
		return root.OpenFile(name, flags|harmlessOpen, fileMode)
	})
}

func (disk) stat(p place) (entry, error) {
	info, err := inRoot(p, (*os.Root).Lstat)
	if err != nil {
		return entry{}, err
	}
	e := entryOf(info)
	e.hardLinked = e.kind == abi.TypeFile && hardLinkedAt(p, info)
	return e, nil
}

func entryOf(info fs.FileInfo) entry {
	e := entry{kind: kindOf(info.Mode()), modTime: info.ModTime(), id: info, setuid: info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0}
	if e.kind == abi.TypeFile {
		e.size = info.Size()
	}
	return e
}

func kindOf(mode fs.FileMode) abi.FileType {
	switch {
	case mode.IsRegular():
		return abi.TypeFile
	case mode&fs.ModeSymlink != 0:
		return abi.TypeSymlink
	case mode.IsDir():
		return abi.TypeDir
	}
	return abi.TypeOther
}

func (disk) list(ctx context.Context, p place, enough int) ([]abi.FileInfo, error) {
	dir, err := openPlace(p, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var entries []abi.FileInfo
	for len(entries) < enough && ctx.Err() == nil {
		const between = 1000 // names between looks at the context
		batch, err := dir.ReadDir(min(enough-len(entries), between))
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, e := range batch {
			entries = append(entries, abi.FileInfo{Name: e.Name(), Type: kindOf(e.Type())})
		}
	}
	return entries, ctx.Err()
}

func (disk) readlink(p place) (string, error) { return inRoot(p, (*os.Root).Readlink) }

// open judges the file that it got, which may not be the one that was resolved.
func (disk) open(p place, write bool) (file, error) {
	flags := os.O_RDONLY
	if write {
		flags = os.O_RDWR
	}
	opened, err := openPlace(p, flags)
	if err != nil {
		return nil, err
	}
	f := diskFile{opened}
	e, err := f.stat()
	if err == nil {
		err = e.checkOpen(write)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (disk) create(p place) (file, error) {
	f, err := openPlace(p, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	return diskFile{f}, nil
}

func (disk) mkdir(p place) error {
	return changeInRoot(p, func(root *os.Root, name string) error { return root.Mkdir(name, folderMode) })
}

func (disk) remove(p place) error { return changeInRoot(p, (*os.Root).Remove) }

func (disk) rename(from, to place) error {
	return changeInRoot(from, func(root *os.Root, name string) error { return root.Rename(name, to.path) })
}

func (disk) forbids(p place) bool { return hostForbids(p) }

// standing is the disk as a source. Its stat does not make a granted folder that
// is missing, and nothing else is asked of a place before that.
type standing struct{ disk }

func (s standing) stat(p place) (entry, error) {
	if _, err := p.folder.open(false); err != nil {
		return entry{}, err
	}
	return s.disk.stat(p)
}

func (s standing) view(p place) (content, error) { return s.open(p, false) }

type diskFile struct{ *os.File }

func (f diskFile) stat() (entry, error) {
	info, err := f.Stat()
	if err != nil {
		return entry{}, err
	}
	e := entryOf(info)
	e.hardLinked = f.hardLinked(info)
	return e, nil
}

// sync cannot be interrupted, so it is left to finish when time is up.
func (f diskFile) sync(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- f.Sync() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
