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

// selfTest reads one page of an image, writes another and then one beyond it, and
// expects to be told of each write and of nothing else.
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
	owns := func(want ...uint64) bool {
		own, ok := m.ownPages()
		return ok && slices.Equal(own, want)
	}
	m.space[2*pageSize] = m.space[0] + 1
	if !owns(2) {
		return false
	}
	m.space[4*pageSize] = 1
	return owns(2, 4) && m.drop() == nil && m.space[2*pageSize] == 1 && m.space[4*pageSize] == 0
}

// listing is what the pagemap said of a memory, and when.
type listing struct {
	own    []uint64
	reach  int
	faults int64 // of the process, counted before the pagemap was read
}

// ownPages lists the pages that are no longer the image's. It declines a memory
// so large that asking would cost more than dropping it.
//
// Only a page fault makes a page the memory's own, and the kernel counts those.
// Most calls write the pages that the last one did, and while the count stands
// still the last listing misses none.
func (m *mapped) ownPages() (numbers []uint64, ok bool) {
	if m.reach > len(m.image.data)+4*maxKept {
		return nil, false
	}
	faults := countFaults()
	if faults != 0 && faults == m.last.faults && m.reach == m.last.reach {
		return m.last.own, true
	}
	m.last = listing{own: m.last.own}
	if numbers, ok = readPagemap(m.space[:m.reach], m.last.own); ok {
		m.last = listing{numbers, m.reach, faults}
	}
	return numbers, ok
}

// countFaults returns the page faults of all threads so far, or zero if the
// kernel does not say, as behind a worker's walls.
func countFaults() int64 {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return int64(usage.Minflt + usage.Majflt) //nolint:unconvert // they are narrower on some systems
}

// readPagemap lists the pages of space that are in memory and belong to no file,
// and those that are swapped out. It overwrites buf.
func readPagemap(space []byte, buf []uint64) (numbers []uint64, ok bool) {
	const wordSize = 8
	words := slices.Grow(buf[:0], len(space)/pageSize)[:len(space)/pageSize]
	first := uintptr(unsafe.Pointer(&space[0])) / uintptr(pageSize)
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
