package abi

import (
	"time"

	"github.com/airlock/airlock/host/internal/meter"
	"github.com/airlock/airlock/host/internal/wasm"
)

// Limits are those of host.Limits, with the defaults filled in.
type Limits struct {
	Timeout              time.Duration
	Memory, Output, Fuel int64
}

// The defaults of host.Limits that other packages show, or compare with.
const (
	DefaultTimeout  = 10 * time.Second
	DefaultMemory   = 256 << 20
	DefaultOutput   = 4 << 20
	DefaultResponse = 8 << 20
	DefaultState    = 1 << 20
)

const (
	// StackSize is the room for call frames, as the meter estimates them.
	StackSize = 8 << 20

	hostCallFuel = 20
	// hostSlice is the fuel that host functions may charge between checks.
	hostSlice = 1 << 14
	// The first touch of a page costs a unit of fuel but takes microseconds, so a
	// memory past largeMemory gets shorter slices.
	largeMemory, largeMemorySlices = 32 << 20, 8

	// What an engine holds for an entry of a table, and of an element segment.
	tableEntrySize, elementSize = 8, 48
	// maxTableEntries is for all tables together. It bounds the time of one
	// table.fill or table.copy, in which nothing can stop an engine.
	maxTableEntries = 1 << 20
)

// usage counts what a Job has taken.
type usage struct {
	spent     int64 // fuel, apart from the slice that the guest holds
	held      int64 // that slice, as it was handed out
	unchecked int64 // fuel that the host charged since the last check
	entries   int64 // added to tables
	refused   bool  // a memory.grow failed at the limit
}

var meterFuncs = map[string]def{
	meter.Refill: {"II:I", func(e *Env, a []uint64) uint64 {
		if int64(a[1]) < 0 {
			e.trap("call stack exhausted")
		}
		return uint64(e.refill(int64(a[0])))
	}},
	meter.GrowMemory: {"i:i", func(e *Env, a []uint64) uint64 {
		const impossible = 1<<16 + 1 // pages; the guest sees memory.grow fail
		if !e.fits(int64(a[0]) * wasm.PageSize) {
			e.refused = true
			return impossible
		}
		return a[0]
	}},
	meter.GrowTable: {"i:i", func(e *Env, a []uint64) uint64 {
		entries := e.guest.Module.TableEntries + e.entries + int64(a[0])
		// A table may be copied as it grows, so it needs room twice.
		e.need((entries + int64(a[0])) * tableEntrySize)
		if failure := checkTables(entries); failure != nil {
			e.stop(failure)
		}
		e.entries += int64(a[0])
		e.charge(int64(a[0]))
		return a[0]
	}},
}

// refill settles the guest's slice of fuel, checks the limits, and returns the
// next slice.
func (e *Env) refill(left int64) int64 {
	e.settle(left)
	slice := e.guest.Slice
	if len(e.guest.Memory()) > largeMemory {
		slice /= largeMemorySlices
	}
	if e.Fuel > 0 {
		slice = min(slice, e.Fuel-e.spent)
	}
	// Should the check stop the call, the guest's counter still holds left.
	e.held = left
	e.checkLimits()
	e.held = slice
	return slice
}

func (e *Env) settle(left int64) {
	e.spent += e.held - left
	e.held = 0
}

// charge takes fuel for work that the host does.
func (e *Env) charge(fuel int64) {
	e.spent += fuel
	if e.unchecked += fuel; e.unchecked > hostSlice {
		e.checkLimits()
	}
}

func (e *Env) chargeBytes(n int) { e.charge(int64(n) / meter.BytesPerFuel) }

func (e *Env) checkLimits() {
	e.unchecked = 0
	if err := e.overrun(); err != nil {
		e.stop(err)
	}
}

func (e *Env) overrun() error {
	if e.Fuel > 0 && e.spent > e.Fuel {
		return Failf(CodeFuel, "it ran out of fuel: the limit is %d", e.Fuel)
	}
	if time.Until(e.Deadline) <= 0 {
		return e.setup.Limits.TimedOut()
	}
	return e.ctx.Err()
}

// TimedOut is the failure of a call that ran past the timeout.
func (l Limits) TimedOut() *Failure {
	return Failf(CodeTimeout, "it ran past its timeout of %v", l.Timeout)
}

// CheckStart sees that a module starts within the limits.
func (l Limits) CheckStart(m *meter.Module) *Failure {
	if need := m.MemoryPages*wasm.PageSize + tableBytes(m); need > l.Memory {
		return Failf(CodeMemory, "it needs %d KiB of memory to start: the limit is %s", need>>10, Size(l.Memory))
	}
	return checkTables(m.TableEntries)
}

func checkTables(entries int64) *Failure {
	if entries > maxTableEntries {
		return Failf(CodeMemory, "its tables need %d entries: the limit is %d", entries, maxTableEntries)
	}
	return nil
}

// tableBytes is what the tables and element segments of a new instance take.
func tableBytes(m *meter.Module) int64 { return m.TableEntries*tableEntrySize + m.Elements*elementSize }

func (e *Env) memoryInUse() int64 {
	return int64(len(e.guest.Memory())) + tableBytes(e.guest.Module) + e.entries*tableEntrySize + e.kernel.size()
}

func (e *Env) fits(more int64) bool { return more <= e.setup.Limits.Memory-e.memoryInUse() }

// need ends the call unless there is room for more bytes.
func (e *Env) need(more int64) {
	if !e.fits(more) {
		e.stop(e.outOfMemory())
	}
}

func (e *Env) outOfMemory() *Failure {
	return Failf(CodeMemory, "it ran out of memory: the limit is %s", Size(e.setup.Limits.Memory))
}

func (e *Env) checkOutput(length uint64) {
	if limit := e.setup.Limits.Output; length > uint64(limit) {
		e.stop(Failf(CodeOutput, "its output is over the limit of %s", Size(limit)))
	}
}
