//go:build unix

package files

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// harmlessOpen keeps a FIFO or terminal that was swapped in from having any
// effect before it is found out.
const harmlessOpen = unix.O_NONBLOCK | unix.O_NOCTTY

func hardLinkedAt(_ place, info fs.FileInfo) bool { return diskFile{}.hardLinked(info) }

func (diskFile) hardLinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Nlink > 1
}

// append has the kernel find the end, so that no other writer's bytes are lost.
func (f diskFile) append(data []byte) (int64, error) {
	if _, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, unix.O_APPEND); err != nil {
		return 0, err
	}
	_, err := f.Write(data)
	_, resetErr := unix.FcntlInt(f.Fd(), unix.F_SETFL, 0)
	end, seekErr := f.Seek(0, io.SeekCurrent)
	return end, errors.Join(err, resetErr, seekErr)
}

// hostForbids reports whether the host would not let a place be changed.
func hostForbids(p place) bool {
	err := unix.Access(filepath.Join(p.folder.path, p.path), unix.W_OK)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS)
}
