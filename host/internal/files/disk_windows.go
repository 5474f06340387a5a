package files

import (
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// harmlessOpen adds nothing: os.Root opens no device or pipe here.
const harmlessOpen = 0

// hardLinkedAt has to open the file, since only a handle tells.
func hardLinkedAt(p place, info fs.FileInfo) bool {
	f, err := openPlace(p, os.O_RDONLY)
	if err != nil {
		return false // disk.open will ask again
	}
	defer f.Close()
	return diskFile{f}.hardLinked(info)
}

func (f diskFile) hardLinked(fs.FileInfo) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info) != nil || info.NumberOfLinks > 1
}

// append has the kernel find the end, so that no other writer's bytes are lost.
func (f diskFile) append(data []byte) (int64, error) {
	var written uint32
	atEnd := windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
	if err := windows.WriteFile(windows.Handle(f.Fd()), data, &written, &atEnd); err != nil {
		return 0, err
	}
	return f.Seek(0, io.SeekEnd)
}

// hostForbids reports whether a place is a file with the read-only attribute.
func hostForbids(p place) bool {
	info, err := inRoot(p, (*os.Root).Lstat)
	return err == nil && !info.IsDir() && info.Mode()&0o200 == 0
}
