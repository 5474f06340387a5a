package abi

import (
	"cmp"
	"math/bits"
	"slices"
)

// kernel is Extism's memory: blocks that the host holds and the guest reaches
// through handles. A handle is the address of a block's first byte, and is
// never zero.
type kernel struct {
	bytes  []byte
	blocks []block          // by address
	free   map[uint64][]int // indices of blocks, by capacity
}

type span struct{ offset, length uint64 }

type block struct {
	span
	free bool
}

const (
	firstAddress  = 8
	blockOverhead = 48       // what a block costs the host, beside its bytes
	keptBytes     = 64 << 10 // the most that an idle kernel holds on to
)

func (k *kernel) reset() {
	if k.size() > keptBytes {
		*k = kernel{}
	}
	k.bytes = append(k.bytes[:0], make([]byte, firstAddress)...)
	k.blocks = k.blocks[:0]
	clear(k.free)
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
	b.length, b.free = length, false
	return b.offset
}

func (k *kernel) extend(length uint64) (handle uint64) {
	handle = uint64(len(k.bytes))
	k.bytes = append(k.bytes, make([]byte, capacity(length))...)
	k.blocks = append(k.blocks, block{span: span{handle, length}})
	return handle
}

func (k *kernel) find(handle uint64) (index int, ok bool) {
	index, ok = slices.BinarySearchFunc(k.blocks, handle, func(b block, h uint64) int { return cmp.Compare(b.offset, h) })
	return index, ok && !k.blocks[index].free
}

// span gives the extent of a block, or nothing if there is no such block.
func (k *kernel) span(handle uint64) span {
	if i, ok := k.find(handle); ok {
		return k.blocks[i].span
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
	size := capacity(k.blocks[i].length)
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
		handle = e.kernel.extend(length)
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
	e.kernel.release(handle)
	return data
}
