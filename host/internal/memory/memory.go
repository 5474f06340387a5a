// Package memory holds a guest's linear memory, and puts it back to a snapshot
// between calls.
//
// On Linux a memory is a private mapping of the snapshot, so the kernel knows
// which pages a call wrote, and only those are copied. Elsewhere, or where the
// self-test of that fails, the whole snapshot is copied.
package memory

import "bytes"

// Memory is a linear memory. It is not safe for concurrent use.
type Memory interface {
	// Bytes is the memory at its present size.
	Bytes() []byte
	// Grow extends it with zeros to size bytes, and reports whether it could.
	Grow(size int) bool
	Restorer
	// Free releases it. No slice of it may be used afterwards.
	Free()
}

// Restorer puts a memory back.
type Restorer interface {
	// Restore gives the memory the size and content of the image, which is the
	// same one each time.
	Restore(*Image) error
}

// Over restores a memory that an engine has mapped for itself. It must be
// private, have the size of the image, and stay where it is.
func Over(data []byte) Restorer {
	if m := mappedOver(data); m != nil {
		return m
	}
	return &copied{data: data[:len(data):len(data)]}
}

// New makes an empty memory that can grow to limit bytes.
func New(limit int) Memory {
	if m := newMapped(limit); m != nil {
		return m
	}
	return &copied{limit: limit}
}

// Image is the content of a memory at one moment. Memories may share it.
type Image struct {
	data []byte
	file *imageFile // nil if data is on the heap
}

// NewImage copies data.
func NewImage(data []byte) *Image {
	if image := newMappedImage(data); image != nil {
		return image
	}
	return &Image{data: bytes.Clone(data)}
}

// Bytes is the image's content, which must not be changed.
func (i *Image) Bytes() []byte { return i.data }

// Free releases the image, once no Memory will be restored to it again.
func (i *Image) Free() {
	if i.file != nil {
		i.free()
	}
	*i = Image{}
}

// copied is a Memory on the Go heap.
type copied struct {
	data  []byte
	limit int
}

func (m *copied) Bytes() []byte { return m.data }

func (m *copied) Grow(size int) bool {
	if size > m.limit {
		return false
	}
	m.data = append(m.data, make([]byte, size-len(m.data))...)
	return true
}

func (m *copied) Restore(image *Image) error {
	if cap(m.data) > len(image.data)+maxKept {
		m.data = nil
	}
	m.data = append(m.data[:0], image.data...)
	return nil
}

func (m *copied) Free() { m.data = nil }

// maxKept is the most that a restored memory holds on to, beyond its image, to
// spare the next call from getting it again.
const maxKept = 8 << 20
