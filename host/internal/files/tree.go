package files

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
)

// tree is where files are kept. It is asked only what the Call has found to be
// allowed and possible, and is not expected to follow links.
type tree interface {
	names
	open(p place, write bool) (file, error)
	create(place) (file, error)
	mkdir(place) error
	remove(place) error
	rename(from, to place) error
}

// source is what lies under an overlay. It is only ever read.
type source interface {
	names
	view(place) (content, error)
}

// names tells what is where.
type names interface {
	stat(place) (entry, error)
	// list returns names and types in no order. It may stop once it has enough.
	list(ctx context.Context, p place, enough int) ([]abi.FileInfo, error)
	readlink(place) (string, error)
	// forbids reports whether the host would not let a place be changed.
	forbids(place) bool
}

// content is a regular file that is open to read. It outlives its name.
type content interface {
	io.ReaderAt
	io.Closer
	stat() (entry, error)
}

// file is content that can be changed.
type file interface {
	content
	io.WriterAt
	Truncate(size int64) error
	// append writes at the end, wherever that is by then, and returns the new end.
	append([]byte) (int64, error)
	sync(context.Context) error
}

// place is a slash path without links in a granted folder. "." is the folder.
type place struct {
	folder *folder
	path   string
}

func (p place) child(name string) place { return place{p.folder, path.Join(p.path, name)} }

func (p place) parent() place { return place{p.folder, path.Dir(p.path)} }

// entry describes what is at a place.
type entry struct {
	kind       abi.FileType
	size       int64 // of a regular file; that of a link would tell of its target
	modTime    time.Time
	hardLinked bool
	setuid     bool        // or setgid
	id         fs.FileInfo // nil unless it is on the disk
}

// is reports whether the entry is that file of the disk.
func (e entry) is(id fs.FileInfo) bool { return e.id != nil && id != nil && os.SameFile(e.id, id) }

func (e entry) info(guest string) abi.FileInfo {
	return abi.FileInfo{Name: path.Base(guest), Type: e.kind, Size: e.size, ModTime: e.modTime}
}

// checkOpen refuses to open what could reach past the mount.
func (e entry) checkOpen(write bool) error {
	switch {
	case e.kind != abi.TypeFile:
		return errSpecialFile
	case e.hardLinked:
		return errHardLinked
	case write && e.setuid:
		return errSetuid
	}
	return nil
}
