package files

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"syscall"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/trace"
)

// errno is an ordinary failure.
type errno abi.Errno

func (e errno) Error() string { return cmp.Or(causes[abi.Errno(e)], "errno "+strconv.Itoa(int(e))) }

// causes words the common failures.
var causes = map[abi.Errno]string{
	abi.ENOENT: "it does not exist", abi.EEXIST: "it exists", abi.EISDIR: "it is a folder", abi.ENOTDIR: "it is not a folder",
	abi.ENOTEMPTY: "it is not empty", abi.ENOSPC: "the disk is full", abi.EACCES: "the system does not permit it",
}

// refusal is why no grant would allow an operation.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errEscapes     refusal = "a symlink leads out of the mount"
	errMakesLink   refusal = "a plugin may not make links"
	errCrossMount  refusal = "a rename must stay in one mount; copy the file instead"
	errHardLinked  refusal = "the file has more than one hard link, so it may be a file from outside the mount; put a copy there"
	errSpecialFile refusal = "it is a FIFO, device or socket, not a file or folder"
	errSetuid      refusal = "the file is setuid or setgid"
)

// needsWrite is the read-only mount in which a change was tried.
type needsWrite string

func (n needsWrite) Error() string { return string(n) + " is read-only" }

var errUnmounted = errors.New("outside every mount")

// overLimit ends the call.
type overLimit struct{ limit, value string }

func (o overLimit) Error() string { return "over the " + o.limit + " limit" }

// failure turns an error into a reply. The text of a system error never gets
// into either that or the trace, for it may hold a host path.
func (c *Call) failure(r abi.FileRequest, err error) abi.Reply {
	e := event(r.Op, r.Path, "")
	if h := c.handles[r.Handle]; h != nil && onHandle(r) {
		e.Target = h.guest
	}
	if reason, ok := errors.AsType[refusal](err); ok {
		if reason == errUnrecorded {
			c.deck.Miss(e)
		}
		reply := c.trace.Refuse(e, string(reason))
		if reason == errCrossMount {
			reply.Errno = abi.EXDEV // on which programs fall back to copying
		}
		return reply
	}
	if mount, ok := errors.AsType[needsWrite](err); ok {
		return c.trace.Deny(e, trace.GrantWrite, string(mount))
	}
	if over, ok := errors.AsType[overLimit](err); ok {
		return c.trace.Spent(e, over.limit, over.value)
	}
	switch {
	case errors.Is(err, errUnmounted) && changes(r):
		return c.trace.Deny(e, trace.GrantWrite, folderToGrant(r))
	case errors.Is(err, errUnmounted):
		return c.trace.Deny(e, trace.GrantRead, folderToGrant(r))
	case stoppedByRoot(err):
		return c.trace.Refuse(e, string(errEscapes))
	}
	number := errnoOf(err)
	if traced(r) && e.Target != "" {
		e.Failed, e.Detail = true, errno(number).Error()
		c.trace.Record(e)
	}
	return abi.Reply{Errno: number}
}

// traced reports whether a request's failure belongs in the trace. A look at a
// name does not, any more than its success: runtimes make hundreds.
func traced(r abi.FileRequest) bool {
	return r.Op != abi.FileStat && r.Op != abi.FileReadlink && checkRequest(r) == nil
}

// folderToGrant picks the guest folder whose grant would allow a request. It
// takes /data for a folder, and /data.txt for a file in the root.
func folderToGrant(r abi.FileRequest) string {
	parent := path.Dir(r.Path)
	isFolder := r.Op == abi.FileList || r.Op == abi.FileMkdir || r.Flags&abi.OpenDir != 0
	if isFolder || parent == "/" && path.Ext(r.Path) == "" && !changes(r) {
		return r.Path
	}
	return parent
}

// stoppedByRoot reports whether os.Root caught a link that was swapped in after
// the path was resolved. Package os does not export that error.
func stoppedByRoot(err error) bool {
	cause := errors.Unwrap(err)
	return cause != nil && cause.Error() == "path escapes from parent"
}

// errnos is in order: the portable errors at its end match several others.
var errnos = []struct {
	err   error
	errno abi.Errno
}{
	{syscall.EBUSY, abi.EBUSY},
	{syscall.EDQUOT, abi.ENOSPC},
	{syscall.EFBIG, abi.ENOSPC},
	{syscall.EINVAL, abi.EINVAL},
	{syscall.EISDIR, abi.EISDIR},
	{syscall.ELOOP, abi.ELOOP},
	{syscall.EMFILE, abi.EMFILE},
	{syscall.ENAMETOOLONG, abi.ENAMETOOLONG},
	{syscall.ENFILE, abi.EMFILE},
	{syscall.ENOSPC, abi.ENOSPC},
	{syscall.ENOTDIR, abi.ENOTDIR},
	{syscall.ENOTEMPTY, abi.ENOTEMPTY},
	{syscall.EROFS, abi.EACCES},
	{syscall.EXDEV, abi.EXDEV},
	{fs.ErrExist, abi.EEXIST},
	{fs.ErrNotExist, abi.ENOENT},
	{fs.ErrPermission, abi.EACCES},
}

func errnoOf(err error) abi.Errno {
	if n, ok := errors.AsType[errno](err); ok {
		return abi.Errno(n)
	}
	for _, known := range errnos {
		if errors.Is(err, known.err) {
			return known.errno
		}
	}
	return abi.EIO
}
