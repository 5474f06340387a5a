package confine

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shed has nothing to do: Go passes on only the handles that it is asked to.
func Shed() error { return nil }

// Apart starts a process in a group of its own.
func Apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// GaugeInterval is how often a Gauge can be read at no cost to speak of.
const GaugeInterval = 20 * time.Millisecond

// Gauge reads the Usage of another process.
type Gauge struct{ process windows.Handle }

// OpenGauge makes a Gauge.
func OpenGauge(pid int) (*Gauge, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil, err
	}
	return &Gauge{process}, nil
}

var getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	_          [2]uint32
	_          uintptr
	workingSet uintptr
	_          [6]uintptr
}

// Read reports the working set as resident.
func (g *Gauge) Read() (Usage, error) {
	var memory memoryCounters
	if ok, _, err := getProcessMemoryInfo.Call(uintptr(g.process), uintptr(unsafe.Pointer(&memory)), unsafe.Sizeof(memory)); ok == 0 {
		return Usage{}, err
	}
	var created, exited, kernel, user windows.Filetime
	err := windows.GetProcessTimes(g.process, &created, &exited, &kernel, &user)
	return Usage{Resident: int64(memory.workingSet), CPU: duration(kernel) + duration(user)}, err
}

func duration(t windows.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
}

// Close releases the Gauge.
func (g *Gauge) Close() { _ = windows.CloseHandle(g.process) }
