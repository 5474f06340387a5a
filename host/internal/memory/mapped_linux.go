package memory

import (
	"bytes"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

var pageSize = os.Getpagesize()

// imageFile is an anonymous file that memories map.
type imageFile struct{ fd int }

func newMappedImage(data []byte) *Image {
	if !TracksWrites() {
		return nil
	}
	return mapImage(data)
}

func mapImage(data []byte) *Image {
	fd, err := unix.MemfdCreate("airlock-snapshot", unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	if unix.Ftruncate(fd, int64(len(data))) == nil {
		if view, err := unix.Mmap(fd, 0, len(data), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err == nil {
			for at := 0; at < len(data); at += pageSize {
				if page := data[at : at+pageSize]; !bytes.Equal(page, zeroPage) { // a hole takes no room
					copy(view[at:], page)
				}
			}
			return &Image{data: view, file: &imageFile{fd}}
		}
	}
	_ = unix.Close(fd)
	return nil
}

func (i *Image) free() {
	_ = unix.Munmap(i.data)
	_ = unix.Close(i.file.fd)
}

var zeroPage = make([]byte, pageSize)

// mapped is a Memory in address space of its own. Its start maps the image
// privately and the rest is anonymous, so a page that was never written takes
// no room, and dropping a page restores it.
type mapped struct {
	space []byte // all that it may grow to
	size  int
	reach int    // no page past this is the memory's own
	image *Image // mapped at the start of space
	last  listing
}

func newMapped(limit int) Memory {
	if !TracksWrites() {
		return nil
	}
	if m := reserve(limit); m != nil {
		return m
	}
	return nil
}

func mappedOver(data []byte) Restorer {
	if !TracksWrites() || len(data) == 0 {
		return nil
	}
	return &mapped{space: data}
}

const readWrite = unix.PROT_READ | unix.PROT_WRITE

func reserve(limit int) *mapped {
	space, err := unix.Mmap(-1, 0, limit, readWrite, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil
	}
	// A huge page would make one write dirty 2 MiB. Not every kernel has them.
	_ = unix.Madvise(space, unix.MADV_NOHUGEPAGE)
	return &mapped{space: space}
}

func (m *mapped) Bytes() []byte { return m.space[:m.size:m.size] }

func (m *mapped) Grow(size int) bool {
	if size > len(m.space) {
		return false
	}
	m.size, m.reach = size, max(m.reach, size)
	return true
}

func (m *mapped) Free() {
	if m.space != nil {
		_ = unix.Munmap(m.space)
	}
	*m = mapped{}
}

func (m *mapped) Restore(image *Image) error {
	m.size, m.reach = len(image.data), max(m.reach, len(image.data))
	if m.image != image {
		return m.attach(image)
	}
	if !m.copyBack() {
		return m.drop()
	}
	return nil
}

// attach maps the image, or copies one that has no file.
func (m *mapped) attach(image *Image) error {
	if m.image != nil {
		panic("memory: restored to a second image")
	}
	if err := m.drop(); err != nil {
		return err
	}
	if image.file == nil {
		copy(m.space, image.data)
		return nil
	}
	m.image = image
	_, err := unix.MmapPtr(image.file.fd, 0, unsafe.Pointer(&m.space[0]), uintptr(m.size), readWrite, unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err
}

// drop gives back every page that is the memory's own.
func (m *mapped) drop() error {
	reach := m.reach
	m.reach = m.size
	return unix.Madvise(m.space[:reach], unix.MADV_DONTNEED)
}

// copyBack restores the memory's own pages in place, which spares the next call
// a page fault for each. It reports false if it is better to drop them: when
// they are many, or when most were last written by some earlier call.
func (m *mapped) copyBack() bool {
	const fewPages = 32
	own, ok := m.ownPages()
	if !ok || len(own)*pageSize > maxKept {
		return false
	}
	written := 0
	for _, number := range own {
		at, want := int(number)*pageSize, zeroPage
		if at < m.size {
			want = m.image.data[at : at+pageSize]
		}
		if page := m.space[at : at+pageSize]; !bytes.Equal(page, want) {
			copy(page, want)
			written++
		}
	}
	return len(own) <= 2*written+fewPages
}
