package archive

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// Extract makes the entry under root, and flushes it to the disk. It replaces nothing.
// A link may point anywhere, but nothing is written through one.
func (e Entry) Extract(root *os.Root) error {
	mode := fs.FileMode(e.Mode & 0o777)
	switch e.Typeflag {
	case tar.TypeSymlink:
		return root.Symlink(e.Linkname, e.Name)
	case tar.TypeDir: // its owner must be able to fill it, and later to remove it
		if err := root.Mkdir(e.Name, 0o700); err != nil {
			return err
		}
		return root.Chmod(e.Name, mode|0o700)
	}
	file, err := root.OpenFile(e.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, e.Reader)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close(), root.Chtimes(e.Name, time.Time{}, e.ModTime))
}
