package confine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
	"time"
)

// Apart starts a process in a group of its own, and has the kernel kill it when
// the thread that started it ends. Keep that thread until the process is gone.
func Apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// GaugeInterval is how often a Gauge can be read at no cost to speak of.
const GaugeInterval = 10 * time.Millisecond

// Gauge reads the Usage of another process.
type Gauge struct{ stat *os.File }

// OpenGauge makes a Gauge.
func OpenGauge(pid int) (*Gauge, error) {
	stat, err := os.Open(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return nil, err
	}
	return &Gauge{stat}, nil
}

// Read fails once the process is gone.
func (g *Gauge) Read() (Usage, error) {
	var line [1024]byte
	n, err := g.stat.ReadAt(line[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return Usage{}, err
	}
	return parseStat(line[:n])
}

// Close releases the Gauge.
func (g *Gauge) Close() { _ = g.stat.Close() }

// parseStat reads a line of /proc/PID/stat. Its second field is a name in
// brackets that the process chooses, so the others are counted from its end.
func parseStat(line []byte) (Usage, error) {
	const first, user, system, resident = 3, 14, 15, 24 // as proc(5) numbers them
	const tick = 10 * time.Millisecond
	fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
	if len(fields) <= resident-first {
		return Usage{}, fmt.Errorf("too few fields in %q", line)
	}
	var err error
	field := func(number int) int64 {
		n, bad := strconv.ParseInt(string(fields[number-first]), 10, 64)
		err = errors.Join(err, bad)
		return n
	}
	usage := Usage{Resident: field(resident) * int64(os.Getpagesize()), CPU: time.Duration(field(user)+field(system)) * tick}
	return usage, err
}
