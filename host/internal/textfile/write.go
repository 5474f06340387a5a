package textfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// WriteFile leaves either all of data at path, or what was there. Like a file that
// is to be shared, it gets the permissions that the umask allows.
func WriteFile(path string, data []byte) error {
	temporary := filepath.Join(filepath.Dir(path), ".airlock-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Unreadable(path, err)
	}
	defer os.Remove(temporary)
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return Unreadable(path, err)
	}
	if err := os.Rename(temporary, path); err != nil {
		return Unreadable(path, errors.Unwrap(err))
	}
	return nil
}

// Replace is WriteFile for a file whose permissions count: the new one is never more
// readable than perm. check, which may be nil, can call it off at the last moment.
func Replace(path string, data []byte, perm os.FileMode, check func() error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".airlock-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(perm), file.Sync(), file.Close()); err != nil {
		return err
	}
	if check != nil {
		if err := check(); err != nil {
			return err
		}
	}
	return os.Rename(file.Name(), path)
}
