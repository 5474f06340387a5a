package abi

import (
	"strings"
	"time"
)

// World is everything outside the sandbox, as one call sees it. It decides what
// is granted and keeps the trace. Requests and replies are plain data, so that
// the World can be in another process.
type World interface {
	// Do carries out a request or refuses it. It must not keep the request's
	// byte slices, which may be the guest's memory.
	Do(Request) Reply
	// Note adds a log line or a step to the trace.
	Note(Event)
}

// Event is an entry of the trace; see host.Event.
type Event struct {
	Kind, Op, Target, Detail string
	Denied, Captured, Failed bool
	Tokens                   int64
	Cost                     float64
}

// Clipped bounds the parts of an event that the guest chose.
func (e Event) Clipped() Event {
	const limit = 1 << 10
	e.Op, e.Target, e.Detail = clip([]byte(e.Op), limit), clip([]byte(e.Target), limit), clip([]byte(e.Detail), limit)
	return e
}

// Dropped is the event that stands for those of a sort that a trace left out.
func Dropped(what, detail string) Event {
	return Event{Kind: KindLog, Op: "dropped", Target: what, Detail: detail}
}

// Denial describes a denied event in a sentence.
func (e Event) Denial() string {
	return strings.TrimSpace(e.Op+" "+e.Target) + " denied: " + e.Detail
}

// The kinds of Event.
const (
	KindLog   = "log"
	KindStep  = "step"
	KindFile  = "file"
	KindHTTP  = "http"
	KindState = "state"
	KindFunc  = "func"
	KindModel = "model"
	KindTool  = "tool"
)

// Request asks for one operation: exactly one of its pointers is set.
type Request struct {
	TimeLeft time.Duration // until the call's deadline

	File    *FileRequest
	HTTP    *HTTPRequest
	State   *StateRequest
	Func    *FuncRequest
	Service *ServiceRequest
}

// Event names the request for a trace.
func (r Request) Event() Event {
	switch {
	case r.File != nil:
		return Event{Kind: KindFile, Op: string(r.File.Op), Target: r.File.Path}
	case r.HTTP != nil:
		return Event{Kind: KindHTTP, Op: r.HTTP.Method, Target: r.HTTP.URL}
	case r.State != nil:
		return Event{Kind: KindState, Op: string(r.State.Op), Target: r.State.Key}
	case r.Service != nil:
		return Event{Kind: r.Service.kind(), Op: string(r.Service.Op), Target: r.Service.Name}
	}
	return Event{Kind: KindFunc, Op: "call"}
}

// Reply answers a Request. Each operation says which fields it fills.
type Reply struct {
	// Stop ends the call: a quota is spent, or time is up.
	Stop *Failure
	// Errno is why a file operation failed.
	Errno Errno
	// Err is why any other operation failed. The plugin may handle it.
	Err *Failure

	Data    []byte
	Number  int64
	Info    FileInfo
	Entries []FileInfo
	Headers map[string]string

	// Skip moves the guest's clock on, by the time that a recorded reply first took.
	Skip time.Duration
}

// FileOp is an operation on files.
type FileOp string

// The file operations, with the request fields that they read and the reply
// fields that they fill.
const (
	FileOpen      FileOp = "open"     // Path, Flags -> Number (a handle above 0), Info
	FileClose     FileOp = "close"    // Handle
	FileRead      FileOp = "read"     // Handle, Offset, Size -> Data, short only at the end of the file
	FileWrite     FileOp = "write"    // Handle, Offset (or AtEnd), Data -> Number (the offset after it)
	FileTruncate  FileOp = "truncate" // Handle, Size
	FileSync      FileOp = "sync"     // Handle
	FileStat      FileOp = "stat"     // Handle if not 0, else Path and Flags (NoFollow) -> Info
	FileList      FileOp = "list"     // Path -> Entries, sorted by name, without . and ..
	FileReadlink  FileOp = "readlink" // Path -> Data
	FileMkdir     FileOp = "mkdir"    // Path
	FileRemove    FileOp = "remove"   // Path, which is not a folder
	FileRemoveDir FileOp = "rmdir"    // Path, which is an empty folder
	FileRename    FileOp = "rename"   // Path, To
	FileLink      FileOp = "link"     // Path, To; never granted
	FileSymlink   FileOp = "symlink"  // Path, To; never granted
)

// AtEnd is the Offset of a write that appends.
const AtEnd = -1

// FileRequest is an operation on a file. Its paths are the guest's: absolute,
// with slashes, and clean.
type FileRequest struct {
	Op                   FileOp
	Path, To             string
	Flags                OpenFlags
	Handle, Offset, Size int64
	Data                 []byte
}

// OpenFlags say how to open a file. With none, it is opened to read.
type OpenFlags uint8

// The flags of FileOpen.
const (
	OpenWrite     OpenFlags = 1 << iota // to write as well as read
	OpenCreate                          // make it if it is missing
	OpenExclusive                       // with OpenCreate: fail if it is there
	OpenTruncate                        // empty it
	OpenDir                             // fail unless it is a folder
	NoFollow                            // fail on, or describe, a symlink in the last place
)

// FileInfo describes a file.
type FileInfo struct {
	Name    string
	Type    FileType
	Size    int64
	ModTime time.Time
}

// FileType is the sort of a file, numbered as in WASI.
type FileType uint8

// The sorts of file.
const (
	TypeOther   FileType = 0
	typeDevice  FileType = 2
	TypeDir     FileType = 3
	TypeFile    FileType = 4
	TypeSymlink FileType = 7
)

// HTTPRequest fills Number (the status), Headers (lower-case names) and Data.
type HTTPRequest struct {
	Method, URL string
	Headers     map[string]string
	Body        []byte
}

// StateOp is an operation on a tool's state.
type StateOp string

// The state operations.
const (
	StateGet    StateOp = "get" // -> Data
	StateSet    StateOp = "set"
	StateDelete StateOp = "delete"
)

// StateRequest is an operation on one key.
type StateRequest struct {
	Op    StateOp
	Key   string
	Value []byte
}

// FuncRequest calls the embedder's function at this index of Setup.Funcs. It
// fills Number or Data, as that function's result is declared.
type FuncRequest struct {
	Index int
	Args  []Value
}

// Value is an argument of an embedder's function.
type Value struct {
	Int   int64
	Bytes []byte
}

// Errno is a WASI error number. Zero is success.
type Errno uint16

// The error numbers that the host uses.
const (
	EACCES       Errno = 2
	EBADF        Errno = 8
	EBUSY        Errno = 10
	EEXIST       Errno = 20
	EINVAL       Errno = 28
	EIO          Errno = 29
	EISDIR       Errno = 31
	ELOOP        Errno = 32
	EMFILE       Errno = 33
	ENAMETOOLONG Errno = 37
	ENOENT       Errno = 44
	ENOSPC       Errno = 51
	ENOTDIR      Errno = 54
	ENOTEMPTY    Errno = 55
	ENOTSOCK     Errno = 57
	ENOTSUP      Errno = 58
	ESPIPE       Errno = 70
	EXDEV        Errno = 75
)
