package abi

import (
	"path"
	"slices"
)

// listing is the entries of a folder, of which the first has the cookie first.
type listing struct {
	of      *descriptor
	first   uint64
	entries []FileInfo
}

// bookmark is the last whole entry that a descriptor's reader got, and the
// cookie after it.
type bookmark struct {
	name string
	next uint64
}

var dots = []FileInfo{{Name: ".", Type: TypeDir}, {Name: "..", Type: TypeDir}}

// list reads a folder anew. A reader that comes back to its bookmark goes on by
// name, so that it misses nothing if it has removed earlier entries.
func (e *Env) list(d *descriptor, cookie uint64) Errno {
	reply := e.file(FileRequest{Op: FileList, Path: d.path})
	if reply.Errno != 0 {
		return reply.Errno
	}
	e.charge(int64(len(reply.Entries)) * hostCallFuel)
	if cookie == d.bookmark.next && cookie > uint64(len(dots)) {
		read := func(entry FileInfo) bool { return entry.Name <= d.bookmark.name }
		e.listing = listing{d, cookie, slices.DeleteFunc(reply.Entries, read)}
	} else {
		e.listing = listing{d, 0, slices.Concat(dots, reply.Entries)}
	}
	return 0
}

// fdReaddir lists a folder from the entry that the cookie numbers. The last
// entry is cut where the buffer ends, which tells the guest to come back.
func fdReaddir(e *Env, d *descriptor, a []uint64) Errno {
	if d.kind != TypeDir {
		return ENOTDIR
	}
	cookie, l := a[3], &e.listing
	if cookie == 0 || l.of != d || cookie < l.first {
		if errno := e.list(d, cookie); errno != 0 {
			return errno
		}
	}
	buf, used := e.memory(a[1], a[2]), 0
	for ; cookie-l.first < uint64(len(l.entries)) && used < len(buf); cookie++ {
		entry := l.entries[cookie-l.first]
		record := dirent(d.path, entry, cookie+1)
		if len(record) <= len(buf)-used {
			d.bookmark = bookmark{entry.Name, cookie + 1}
		}
		used += copy(buf[used:], record)
	}
	e.chargeBytes(used)
	return e.put32(a[4], uint64(used))
}

func dirent(folder string, entry FileInfo, next uint64) []byte {
	record := le.AppendUint64(nil, next)
	record = le.AppendUint64(record, inode(path.Join(folder, entry.Name)))
	record = le.AppendUint32(record, uint32(len(entry.Name)))
	record = le.AppendUint32(record, uint32(entry.Type))
	return append(record, entry.Name...)
}
