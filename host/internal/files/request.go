package files

import (
	"math"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
)

const (
	maxPath    = 4096    // bytes in a path
	maxName    = 255     // bytes in one name of it
	maxDepth   = 128     // names below a mount
	maxLinks   = 40      // symlinks on the way to one file
	maxRead    = 1 << 20 // bytes in one read
	maxHandles = 256     // files open at once
	maxEntries = 100_000 // names in a listing

	changeFlags = abi.OpenWrite | abi.OpenCreate | abi.OpenTruncate
	knownFlags  = changeFlags | abi.OpenExclusive | abi.OpenDir | abi.NoFollow
)

// onHandle reports whether a request names its file by handle, not by path.
func onHandle(r abi.FileRequest) bool {
	switch r.Op {
	case abi.FileClose, abi.FileRead, abi.FileWrite, abi.FileTruncate, abi.FileSync:
		return true
	}
	return r.Op == abi.FileStat && r.Handle != 0
}

// changes reports whether a request on a path needs a writable mount.
func changes(r abi.FileRequest) bool {
	switch r.Op {
	case abi.FileMkdir, abi.FileRemove, abi.FileRemoveDir, abi.FileRename:
		return true
	}
	return r.Op == abi.FileOpen && r.Flags&changeFlags != 0
}

// checkRequest refuses what breaks the protocol: its sender may be compromised.
func checkRequest(r abi.FileRequest) error {
	switch {
	case !validNumbers(r) || !validFlags(r.Flags):
		return errno(abi.EINVAL)
	case onHandle(r):
		return nil
	case r.Op == abi.FileRename:
		if err := checkPath(r.To); err != nil {
			return err
		}
	}
	return checkPath(r.Path)
}

func validNumbers(r abi.FileRequest) bool {
	switch r.Op {
	case abi.FileRead:
		return r.Size >= 0 && r.Size <= maxRead && r.Offset >= 0 && r.Offset <= math.MaxInt64-r.Size
	case abi.FileWrite:
		return r.Offset >= abi.AtEnd && r.Offset <= math.MaxInt64-int64(len(r.Data))
	}
	return r.Size >= 0
}

func validFlags(f abi.OpenFlags) bool {
	return f&^knownFlags == 0 &&
		(f&abi.OpenTruncate == 0 || f&abi.OpenWrite != 0) &&
		(f&abi.OpenCreate == 0 || f&abi.OpenDir == 0)
}

func checkPath(guest string) error {
	switch {
	case len(guest) > maxPath:
		return errno(abi.ENAMETOOLONG)
	case !path.IsAbs(guest) || path.Clean(guest) != guest:
		return errno(abi.EINVAL)
	}
	for name := range strings.FieldsFuncSeq(guest, func(r rune) bool { return r == '/' }) {
		if len(name) > maxName {
			return errno(abi.ENAMETOOLONG)
		}
		if !validName(name, runtime.GOOS) {
			return errno(abi.EINVAL)
		}
	}
	return nil
}

// validName refuses a name that the system would read as a path, a stream, a
// device or another name.
func validName(name, goos string) bool {
	if goos == "windows" && (strings.ContainsAny(name, `\:*?"<>|`) || strings.TrimRight(name, ". ") != name) {
		return false
	}
	return !strings.Contains(name, "\x00") && filepath.IsLocal(name)
}
