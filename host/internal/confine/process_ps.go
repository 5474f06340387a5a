//go:build unix && !linux

package confine

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Apart starts a process in a group of its own.
func Apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// GaugeInterval is how often a Gauge can be read at no cost to speak of.
const GaugeInterval = 250 * time.Millisecond

// Gauge reads the Usage of another process. Without /proc or cgo, ps is the way
// to learn it.
type Gauge struct{ pid string }

// OpenGauge makes a Gauge.
func OpenGauge(pid int) (*Gauge, error) { return &Gauge{strconv.Itoa(pid)}, nil }

// Read fails once the process is gone.
func (g *Gauge) Read() (Usage, error) {
	out, err := exec.Command("/bin/ps", "-o", "rss=", "-o", "time=", "-p", g.pid).Output()
	if err != nil {
		return Usage{}, fmt.Errorf("ps: %w", err)
	}
	var kib int64
	var minutes, seconds float64
	if _, err := fmt.Sscanf(strings.TrimSpace(string(out)), "%d %f:%f", &kib, &minutes, &seconds); err != nil {
		return Usage{}, fmt.Errorf("ps wrote %q: %w", out, err)
	}
	return Usage{Resident: kib << 10, CPU: time.Duration((60*minutes + seconds) * float64(time.Second))}, nil
}

// Close releases the Gauge.
func (*Gauge) Close() {}
