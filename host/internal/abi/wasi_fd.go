package abi

import (
	"hash/fnv"
	"math"
	"slices"
)

// descriptor is an entry of the guest's table of open files.
type descriptor struct {
	kind      FileType
	stream    int    // of a device: 0, 1 or 2
	path      string // of a file or folder
	preopen   bool
	handle    int64 // the World's; 0 for a device or a preopen
	offset    int64
	appends   bool
	writeOnly bool
	bookmark  bookmark // of a folder
}

// table returns the open files. A call starts with the standard streams and the
// mounts, and then the root, through which every other path reaches the World,
// to be denied and recorded there.
func (e *Env) table() []*descriptor {
	if len(e.fds) == 0 {
		for stream := range 3 {
			e.fds = append(e.fds, &descriptor{kind: typeDevice, stream: stream})
		}
		for _, mount := range e.setup.Mounts {
			e.fds = append(e.fds, &descriptor{kind: TypeDir, path: mount, preopen: true})
		}
		if !slices.Contains(e.setup.Mounts, "/") {
			e.fds = append(e.fds, &descriptor{kind: TypeDir, path: "/", preopen: true})
		}
	}
	return e.fds
}

func (e *Env) descriptor(fd uint64) *descriptor {
	if table := e.table(); fd < uint64(len(table)) {
		return table[fd]
	}
	return nil
}

type fdFunc func(e *Env, d *descriptor, a []uint64) Errno

// onFD defines a function whose first argument is an open descriptor.
func onFD(params string, f fdFunc) def {
	return wasi(params, func(e *Env, a []uint64) Errno {
		d := e.descriptor(a[0])
		if d == nil {
			return EBADF
		}
		return f(e, d, a)
	})
}

// onFile is onFD for the descriptor of a regular file.
func onFile(params string, f fdFunc) def {
	return onFD(params, func(e *Env, d *descriptor, a []uint64) Errno {
		switch d.kind {
		case TypeDir:
			return EISDIR
		case typeDevice:
			return ESPIPE
		}
		return f(e, d, a)
	})
}

func (e *Env) file(r FileRequest) Reply {
	const fuel = 1000 // a system call, or a trip to another process
	e.charge(fuel)
	return e.do(Request{File: &r})
}

func fdClose(e *Env, d *descriptor, a []uint64) Errno {
	e.fds[a[0]] = nil
	if d.handle == 0 {
		return 0
	}
	return e.file(FileRequest{Op: FileClose, Handle: d.handle}).Errno
}

func fdRenumber(e *Env, d *descriptor, a []uint64) Errno {
	replaced := e.descriptor(a[1])
	if replaced == nil {
		return EBADF
	}
	if replaced != d {
		fdClose(e, replaced, a[1:])
		e.fds[a[0]], e.fds[a[1]] = nil, d
	}
	return 0
}

func fdSync(e *Env, d *descriptor, _ []uint64) Errno {
	if d.kind != TypeFile {
		return 0
	}
	return e.file(FileRequest{Op: FileSync, Handle: d.handle}).Errno
}

func fdTruncate(e *Env, d *descriptor, a []uint64) Errno {
	if a[1] > math.MaxInt64 {
		return EINVAL
	}
	return e.file(FileRequest{Op: FileTruncate, Handle: d.handle, Size: int64(a[1])}).Errno
}

func fdTell(e *Env, d *descriptor, a []uint64) Errno { return e.put64(a[1], uint64(d.offset)) }

func fdSeek(e *Env, d *descriptor, a []uint64) Errno {
	const fromStart, fromHere, fromEnd = 0, 1, 2
	offset := int64(a[1])
	switch a[2] {
	case fromStart:
	case fromHere:
		offset += d.offset
	case fromEnd:
		reply := e.file(FileRequest{Op: FileStat, Handle: d.handle})
		if reply.Errno != 0 {
			return reply.Errno
		}
		offset += reply.Info.Size
	default:
		return EINVAL
	}
	if offset < 0 {
		return EINVAL
	}
	d.offset = offset
	return e.put64(a[3], uint64(offset))
}

const fdAppend = 1 // among a descriptor's flags

// fdStatus claims every right: the World decides, operation by operation.
func fdStatus(e *Env, d *descriptor, a []uint64) Errno {
	const allRights = 1<<29 - 1
	status := e.memory(a[1], 24)
	clear(status)
	if status[0] = byte(d.kind); d.appends {
		status[2] = fdAppend
	}
	le.PutUint64(status[8:], allRights)
	le.PutUint64(status[16:], allRights)
	return 0
}

func fdSetFlags(_ *Env, d *descriptor, a []uint64) Errno {
	d.appends = a[1]&fdAppend != 0
	return 0
}

func fdStat(e *Env, d *descriptor, a []uint64) Errno {
	reply := Reply{Info: FileInfo{Type: d.kind}}
	if d.handle != 0 {
		reply = e.file(FileRequest{Op: FileStat, Handle: d.handle})
	}
	return e.putStat(a[1], d.path, reply)
}

func (e *Env) putStat(address uint64, path string, reply Reply) Errno {
	if reply.Errno != 0 {
		return reply.Errno
	}
	stat := e.memory(address, 64)
	clear(stat)
	le.PutUint64(stat[8:], inode(path))
	stat[16] = byte(reply.Info.Type)
	le.PutUint64(stat[24:], 1) // links
	le.PutUint64(stat[32:], uint64(reply.Info.Size))
	for at := 40; at < len(stat) && !reply.Info.ModTime.IsZero(); at += 8 {
		le.PutUint64(stat[at:], uint64(reply.Info.ModTime.UnixNano()))
	}
	return 0
}

// inode makes up a file's number, since the real one would tell of the host.
func inode(path string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(path))
	return h.Sum64() | 1
}

func fdPrestat(e *Env, d *descriptor, a []uint64) Errno {
	if !d.preopen {
		return EBADF
	}
	return e.put64(a[1], uint64(len(d.path))<<32) // a zero tag, then the length
}

func fdPrestatName(e *Env, d *descriptor, a []uint64) Errno {
	if !d.preopen {
		return EBADF
	}
	if copy(e.memory(a[1], a[2]), d.path) < len(d.path) {
		return ENAMETOOLONG
	}
	return 0
}
