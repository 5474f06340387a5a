package sdk

import (
	"encoding/binary"
	"errors"
)

//go:wasmexport invoke
func runInvoke() int32 { return Handler(invoke.serve).Run() }

//go:wasmexport score
func runScore() int32 { return Handler(score.serve).Run() }

//go:wasmexport critique
func runCritique() int32 { return Handler(critique.serve).Run() }

func (e *export) serve(input []byte) ([]byte, error) {
	if e.handler == nil {
		return nil, errors.New("this export has no handler: call " + e.registrar + " from func init (main never runs)")
	}
	return e.handler(input)
}

func readInput() []byte {
	b := make([]byte, extismInputLength())
	load(b, 0, extismInputLoadU64, extismInputLoadU8)
	return b
}

func setOutput(b []byte) { extismOutputSet(store(b), uint64(len(b))) }

func setError(message string) { extismErrorSet(store([]byte(message))) }

// load fills b from the host, eight bytes a call. The last word overlaps the
// one before it, which saves up to six calls.
func load(b []byte, from uint64, word func(uint64) uint64, single func(uint64) uint32) {
	if len(b) < 8 {
		for i := range b {
			b[i] = byte(single(from + uint64(i)))
		}
		return
	}
	for i := 0; i < len(b); i += 8 {
		at := min(i, len(b)-8)
		binary.LittleEndian.PutUint64(b[at:], word(from+uint64(at)))
	}
}

// store copies b to a new block of the host's memory, in the manner of load.
// The block lasts until the call ends.
func store(b []byte) (block uint64) {
	block = extismAlloc(uint64(len(b)))
	if len(b) < 8 {
		for i, c := range b {
			extismStoreU8(block+uint64(i), uint32(c))
		}
		return block
	}
	for i := 0; i < len(b); i += 8 {
		at := min(i, len(b)-8)
		extismStoreU64(block+uint64(at), binary.LittleEndian.Uint64(b[at:]))
	}
	return block
}

//go:wasmimport extism:host/env input_length
func extismInputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func extismInputLoadU8(offset uint64) uint32

//go:wasmimport extism:host/env input_load_u64
func extismInputLoadU64(offset uint64) uint64

//go:wasmimport extism:host/env alloc
func extismAlloc(size uint64) uint64

//go:wasmimport extism:host/env length
func extismLength(block uint64) uint64

//go:wasmimport extism:host/env load_u8
func extismLoadU8(address uint64) uint32

//go:wasmimport extism:host/env load_u64
func extismLoadU64(address uint64) uint64

//go:wasmimport extism:host/env store_u8
func extismStoreU8(address uint64, value uint32)

//go:wasmimport extism:host/env store_u64
func extismStoreU64(address, value uint64)

//go:wasmimport extism:host/env output_set
func extismOutputSet(block, size uint64)

//go:wasmimport extism:host/env error_set
func extismErrorSet(block uint64)
