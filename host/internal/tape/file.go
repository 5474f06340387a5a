package tape

import (
	"slices"

	"github.com/airlock/airlock/host/internal/abi"
)

// BlockSize is the unit in which a file's content is kept.
const BlockSize = 4 << 10

// Key names a file by the guest path of its granted folder, and its path in that
// folder with no link on the way. No path has a NUL.
func Key(folder, path string) string { return folder + "\x00" + path }

// File is what a call found at a path, before any change of its own.
type File struct {
	// Errno is why it could not be looked at: ENOENT, if there was nothing.
	Errno abi.Errno
	// OpenErrno is why it could not be read or listed.
	OpenErrno abi.Errno

	Type                         abi.FileType
	Size                         int64
	ModTime                      abi.Instant
	HardLinked, Setuid, ReadOnly bool

	// The rest is empty until the call reads it.

	Link  string
	Names map[string]abi.FileType
	// Blocks are by index. Only the file's last one is short.
	Blocks map[int64][]byte
}

// AddFile keeps what was found at a key. Whoever adds to the file later must
// Spend its size.
func (t *Tape) AddFile(key string, f *File) {
	if !t.Spend(f.size(key)) {
		return
	}
	if t.Files == nil {
		t.Files = map[string]*File{}
	}
	t.Files[key] = f
}

// NamesSize is what a listing counts for.
func NamesSize(names map[string]abi.FileType) (n int) {
	for name := range names {
		n += overhead + len(name)
	}
	return n
}

func (f *File) size(key string) int {
	n := overhead + len(key) + len(f.Link) + NamesSize(f.Names)
	for _, block := range f.Blocks {
		n += len(block)
	}
	return n
}

// Read fills data from an offset, as far as the file goes. It reports whether
// the tape has all of those bytes.
func (f *File) Read(data []byte, offset int64) (n int, ok bool) {
	data = data[:min(int64(len(data)), max(f.Size-offset, 0))]
	for n < len(data) {
		at := offset + int64(n)
		block := f.Blocks[at/BlockSize]
		if int64(len(block)) <= at%BlockSize {
			return 0, false
		}
		n += copy(data[n:], block[at%BlockSize:])
	}
	return n, true
}

// Content returns all of the file's bytes, if there is a file and the tape has them.
func (f *File) Content() ([]byte, bool) {
	if f == nil || f.Errno != 0 || f.Type != abi.TypeFile || f.Size > int64(len(f.Blocks))*BlockSize {
		return nil, false
	}
	data := make([]byte, f.Size)
	_, ok := f.Read(data, 0)
	return data, ok
}

// Put keeps the content that starts at a block, where it has none yet, and
// returns how many bytes that was. The data becomes the file's.
func (f *File) Put(index int64, data []byte) (added int) {
	for block := range slices.Chunk(data, BlockSize) {
		if f.Blocks == nil {
			f.Blocks = map[int64][]byte{}
		}
		if f.Blocks[index] == nil {
			f.Blocks[index], added = block, added+len(block)
		}
		index++
	}
	return added
}
