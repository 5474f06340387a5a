package memory

import (
	"bytes"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pagemap is /proc/self/pagemap, which has a word for each page of the process.
var pagemap = -1

// The bits of such a word.
const (
	pagePresent = 1 << 63
	pageSwapped = 1 << 62
	pageOfFile  = 1 << 61
)

// TracksWrites reports whether memories restore only the pages that were
// written. Its first call opens /proc/self/pagemap and tests it, since some
// kernels and sandboxes lack it or fill it with zeros.
func TracksWrites() bool { return tracksWrites() }

var tracksWrites = sync.OnceValue(func() bool {
	var err error
	pagemap, err = unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return err == nil && selfTest()
})

// selfTest reads one page of an image, writes another and one beyond it, and
// expects to be told of just the last two.
func selfTest() bool {
	image := mapImage(bytes.Repeat([]byte{1}, 3*pageSize))
	if image == nil {
		return false
	}
	defer image.Free()
	m := reserve(5 * pageSize)
	if m == nil {
		return false
	}
	defer m.Free()
	if m.Restore(image) != nil || !m.Grow(5*pageSize) {
		return false
	}
	m.space[2*pageSize], m.space[4*pageSize] = m.space[0]+1, 1
	own, ok := m.ownPages()
	return ok && slices.Equal(own, []uint64{2, 4}) && m.drop() == nil && m.space[2*pageSize] == 1 && m.space[4*pageSize] == 0
}

// ownPages lists the pages that are no longer the image's: those in memory that
// belong to no file, and those swapped out. It declines a memory so large that
// asking would cost more than dropping it.
func (m *mapped) ownPages() (numbers []uint64, ok bool) {
	if m.reach > len(m.image.data)+4*maxKept {
		return nil, false
	}
	const wordSize = 8
	words := slices.Grow(m.entries[:0], m.reach/pageSize)[:m.reach/pageSize]
	m.entries = words
	first := uintptr(unsafe.Pointer(&m.space[0])) / uintptr(pageSize)
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(words)*wordSize)
	if n, err := unix.Pread(pagemap, raw, int64(first)*wordSize); err != nil || n != len(raw) {
		return nil, false
	}
	numbers = words[:0]
	for i, word := range words {
		if word&pageSwapped != 0 || word&(pagePresent|pageOfFile) == pagePresent {
			numbers = append(numbers, uint64(i))
		}
	}
	return numbers, true
}
