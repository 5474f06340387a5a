package abi

import (
	"bytes"
	"path"
	"slices"
)

const (
	maxPath      = 4096
	maxOpenFiles = 256
	followLinks  = 1 // among lookup flags
)

// resolve joins a folder's descriptor and a path, given as address and length.
// It settles ".." by name alone, so the World sees where a path really points,
// be that outside every mount.
func (e *Env) resolve(fd, address, length uint64) (string, Errno) {
	d, name := e.descriptor(fd), e.memory(address, length)
	switch {
	case d == nil:
		return "", EBADF
	case d.kind != TypeDir:
		return "", ENOTDIR
	case len(d.path)+len(name) > maxPath:
		return "", ENAMETOOLONG
	case bytes.IndexByte(name, 0) >= 0:
		return "", EINVAL
	case len(name) == 0:
		return "", ENOENT
	case name[0] == '/':
		return path.Clean(string(name)), 0
	}
	return path.Join(d.path, string(name)), 0
}

// fileAt completes a request with a path, and sends it.
func (e *Env) fileAt(r *FileRequest, fd, address, length uint64) Reply {
	var errno Errno
	if r.Path, errno = e.resolve(fd, address, length); errno != 0 {
		return Reply{Errno: errno}
	}
	return e.file(*r)
}

func when(condition bool, flag OpenFlags) OpenFlags {
	if condition {
		return flag
	}
	return 0
}

func pathOpen(e *Env, a []uint64) Errno {
	const create, directory, exclusive, truncate = 1, 2, 4, 8
	const rightToRead, rightToWrite = 1 << 1, 1 << 6
	lookup, how, rights, fdFlags := a[1], a[4], a[5], a[7]
	fd := slices.Index(e.table(), nil)
	if fd < 0 && len(e.fds) >= maxOpenFiles {
		e.stop(Failf(CodeBudget, "it opened more than %d files at once", maxOpenFiles))
	}
	r := FileRequest{Op: FileOpen, Flags: when(lookup&followLinks == 0, NoFollow) |
		when(how&create != 0, OpenCreate) | when(how&exclusive != 0, OpenExclusive) |
		when(how&truncate != 0, OpenTruncate) | when(how&directory != 0, OpenDir) |
		when(how&directory == 0 && rights&rightToWrite != 0, OpenWrite)}
	reply := e.fileAt(&r, a[0], a[2], a[3])
	if reply.Errno != 0 {
		return reply.Errno
	}
	if fd < 0 {
		fd, e.fds = len(e.fds), append(e.fds, nil)
	}
	e.fds[fd] = &descriptor{
		kind: reply.Info.Type, path: r.Path, handle: reply.Number,
		appends: fdFlags&fdAppend != 0, writeOnly: rights&(rightToRead|rightToWrite) == rightToWrite,
	}
	return e.put32(a[8], uint64(fd))
}

func pathStat(e *Env, a []uint64) Errno {
	r := FileRequest{Op: FileStat, Flags: when(a[1]&followLinks == 0, NoFollow)}
	reply := e.fileAt(&r, a[0], a[2], a[3])
	return e.putStat(a[4], r.Path, reply)
}

func pathReadlink(e *Env, a []uint64) Errno {
	reply := e.fileAt(&FileRequest{Op: FileReadlink}, a[0], a[1], a[2])
	if reply.Errno != 0 {
		return reply.Errno
	}
	return e.put32(a[5], uint64(copy(e.memory(a[3], a[4]), reply.Data)))
}

func onPath(op FileOp) func(*Env, []uint64) Errno {
	return func(e *Env, a []uint64) Errno { return e.fileAt(&FileRequest{Op: op}, a[0], a[1], a[2]).Errno }
}

func (e *Env) onTwoPaths(op FileOp, fd, address, length uint64, to []uint64) Errno {
	target, errno := e.resolve(to[0], to[1], to[2])
	if errno != 0 {
		return errno
	}
	return e.fileAt(&FileRequest{Op: op, To: target}, fd, address, length).Errno
}

func pathRename(e *Env, a []uint64) Errno { return e.onTwoPaths(FileRename, a[0], a[1], a[2], a[3:]) }

func pathLink(e *Env, a []uint64) Errno { return e.onTwoPaths(FileLink, a[0], a[2], a[3], a[4:]) }

func pathSymlink(e *Env, a []uint64) Errno { return e.onTwoPaths(FileSymlink, a[2], a[0], a[1], a[2:]) }
