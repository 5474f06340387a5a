package abi

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/airlock/airlock/host/internal/memory"
)

// kernel is Extism's memory: blocks that the host holds and the guest reaches
// through handles. A handle is the address of a block's first byte, and is
// never zero.
type kernel struct {
	bytes  []byte
	large  memory.Memory    // holds them once they are past heapBytes
	blocks []block          // by address
	free   map[uint64][]int // indices of blocks, by capacity
}

type span struct{ offset, length uint64 }

// block is kept small, since there may be millions. No limit is over 4 GiB.
type block struct {
	offset, length uint32
	free           bool
}

const (
	firstAddress  = 8
	blockOverhead = 48       // what a block costs the host, beside its bytes
	keptBytes     = 64 << 10 // the most that an idle kernel holds on to
	// heapBytes is the most that it keeps on Go's heap, where to grow is to copy,
	// with no look at the deadline, and to leave garbage.
	heapBytes = 1 << 20
)

func (k *kernel) reset() {
	if k.large != nil {
		k.large.Free()
	}
	if k.size() > keptBytes {
		*k = kernel{}
	}
	k.bytes = append(k.bytes[:0], make([]byte, firstAddress)...)
	k.blocks = k.blocks[:0]
	for size, list := range k.free {
		k.free[size] = list[:0] // so that the next call need not allocate it
	}
}

func (k *kernel) size() int64 { return int64(len(k.bytes) + len(k.blocks)*blockOverhead) }

// capacity rounds a length up to whole words, and to four sizes a doubling, so
// that freed blocks fit later requests.
func capacity(length uint64) uint64 {
	step := uint64(1) << max(bits.Len64(length)-3, 3)
	return (length + step - 1) &^ (step - 1)
}

// reuse hands out a freed block, if one fits.
func (k *kernel) reuse(length uint64) (handle uint64) {
	size := capacity(length)
	list := k.free[size]
	if len(list) == 0 {
		return 0
	}
	b := &k.blocks[list[len(list)-1]]
	k.free[size] = list[:len(list)-1]
	b.length, b.free = uint32(length), false
	return uint64(b.offset)
}

// extend adds a block, for which there must be room within limit bytes.
func (k *kernel) extend(length uint64, limit int64) (handle uint64) {
	end, more := len(k.bytes), int(capacity(length))
	k.blocks = append(k.blocks, block{offset: uint32(end), length: uint32(length)})
	if end+more <= heapBytes {
		k.bytes = append(k.bytes, make([]byte, more)...)
		return uint64(end)
	}
	if k.large == nil {
		k.large = memory.New(int(limit))
		k.large.Grow(end)
		copy(k.large.Bytes(), k.bytes)
	}
	k.large.Grow(end + more)
	k.bytes = k.large.Bytes()
	return uint64(end)
}

func (k *kernel) find(handle uint64) (index int, ok bool) {
	index, ok = slices.BinarySearchFunc(k.blocks, handle, func(b block, h uint64) int { return cmp.Compare(uint64(b.offset), h) })
	return index, ok && !k.blocks[index].free
}

// span gives the extent of a block, or nothing if there is no such block.
func (k *kernel) span(handle uint64) span {
	if i, ok := k.find(handle); ok {
		return span{handle, uint64(k.blocks[i].length)}
	}
	return span{}
}

func (k *kernel) release(handle uint64) {
	i, ok := k.find(handle)
	if !ok {
		return
	}
	if k.free == nil {
		k.free = map[uint64][]int{}
	}
	k.blocks[i].free = true
	size := capacity(uint64(k.blocks[i].length))
	k.free[size] = append(k.free[size], i)
}

func (k *kernel) holds(s span) bool {
	return s.offset <= uint64(len(k.bytes)) && s.length <= uint64(len(k.bytes))-s.offset
}

func (k *kernel) view(s span) []byte { return k.bytes[s.offset : s.offset+s.length] }

// alloc makes a block, within the memory limit. An empty one has the handle 0.
func (e *Env) alloc(length uint64) (handle uint64) {
	if length == 0 {
		return 0
	}
	if length > uint64(e.setup.Limits.Memory) {
		e.stop(e.outOfMemory())
	}
	if handle = e.kernel.reuse(length); handle == 0 {
		e.need(int64(capacity(length)) + blockOverhead)
		handle = e.kernel.extend(length, e.setup.Limits.Memory)
	}
	e.chargeBytes(int(length))
	return handle
}

func (e *Env) newBlock(data []byte) (handle uint64) {
	handle = e.alloc(uint64(len(data)))
	copy(e.kernel.bytes[handle:], data)
	return handle
}

// at returns bytes of the kernel, or traps.
func (e *Env) at(offset, length uint64) []byte {
	if !e.kernel.holds(span{offset, length}) {
		e.trap("it used %d bytes at Extism address %d, which it has not allocated", length, offset)
	}
	return e.kernel.view(span{offset, length})
}

// block returns the bytes that a handle stands for, or traps. They are valid
// until the next allocation.
func (e *Env) block(handle uint64) []byte {
	s := e.kernel.span(handle)
	if s.offset != handle {
		e.trap("it passed the host %d, which is not the handle of a block", handle)
	}
	e.chargeBytes(int(s.length))
	return e.kernel.view(s)
}

// take is block for an argument that Extism's hosts free.
func (e *Env) take(handle uint64) []byte {
	data := e.block(handle)
	e.free(handle)
	return data
}

// free gives a block back. As on Extism's hosts, the input goes with its block.
func (e *Env) free(handle uint64) {
	e.kernel.release(handle)
	if handle == e.input.offset {
		e.input.length = 0
	}
}
