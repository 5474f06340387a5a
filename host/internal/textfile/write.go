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
