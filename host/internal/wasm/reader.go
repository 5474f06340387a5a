package wasm

import (
	"fmt"
	"unicode/utf8"
)

// reader consumes bytes. After its first failure it is empty and returns
// zeros, so callers check err once, at the end.
type reader struct {
	data []byte
	pos  int
	err  error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("at byte %d: %w", r.pos, fmt.Errorf(format, args...))
	}
	r.pos = len(r.data)
}

func (r *reader) more() bool { return r.pos < len(r.data) }

func (r *reader) truncated() { r.fail("unexpected end: the module is truncated or damaged") }

func (r *reader) byte() byte {
	if !r.more() {
		r.truncated()
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)-r.pos) {
		r.truncated()
		return nil
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos : r.pos]
}

// within runs read on the size-prefixed part that comes next, all of which it
// must consume.
func (r *reader) within(read func()) {
	size := len(r.bytes(r.u32()))
	if r.err != nil {
		return
	}
	whole := r.data
	r.data, r.pos = whole[:r.pos], r.pos-size
	read()
	if r.more() {
		r.fail("%d bytes left over in a section", len(r.data)-r.pos)
	}
	if r.err == nil {
		r.data = whole
	}
}

func (r *reader) rest() []byte { return r.bytes(uint32(len(r.data) - r.pos)) }

func (r *reader) u32() uint32 {
	var v uint32
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 0x0f {
			r.fail("integer too large")
			return 0
		}
		v |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
}

// signed reads a signed LEB128 integer of the given width.
func (r *reader) signed(bits int) int64 {
	var v int64
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if spare := int8(b<<1) >> min(bits-shift, 7); bits-shift <= 7 && (b >= 0x80 || spare != 0 && spare != -1) {
			r.fail("integer too large")
			return 0
		}
		v |= int64(b&0x7f) << shift
		if b < 0x80 {
			if b&0x40 != 0 && shift+7 < 64 {
				v |= -1 << (shift + 7)
			}
			return v
		}
	}
}

// count reads the length of a vector. Every item takes at least a byte, so a
// length is never trusted beyond the bytes that are left.
func (r *reader) count(what string, limit uint32) uint32 {
	n := r.u32()
	switch {
	case uint64(n) > uint64(len(r.data)-r.pos):
		r.truncated()
	case n > limit:
		r.fail("%d %s: the limit is %d", n, what, limit)
	default:
		return n
	}
	return 0
}

func vector[T any](r *reader, what string, limit uint32, item func() T) []T {
	items := make([]T, r.count(what, limit))
	for i := 0; i < len(items) && r.err == nil; i++ {
		items[i] = item()
	}
	return items
}

// index reads an index into a space of the given size.
func (r *reader) index(what string, size int) uint32 {
	i := r.u32()
	if uint64(i) >= uint64(size) {
		r.fail("%s %d does not exist", what, i)
		return 0
	}
	return i
}

func (r *reader) name() string {
	name := r.bytes(r.count("bytes in a name", maxName))
	if !utf8.Valid(name) {
		r.fail("a name is not UTF-8")
	}
	return string(name)
}

func (r *reader) valueType() Type {
	t := r.byte()
	if typeNames[t] == "" {
		r.fail("value type 0x%02x is not in WebAssembly 2.0", t)
	}
	return t
}

func (r *reader) refType() Type {
	t := r.byte()
	if t != FuncRef && t != ExternRef {
		r.fail("reference type 0x%02x is not in WebAssembly 2.0", t)
	}
	return t
}
