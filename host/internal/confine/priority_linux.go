package confine

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// CanDemote says whether this system has Demote.
const CanDemote = true

// Demote lets another process run only on processors that nothing else wants. It
// cannot be undone without privileges.
func Demote(pid int) error {
	// A thread inherits its class, so only one that began during a pass can be missed.
	done := map[string]bool{}
	for before := -1; len(done) > before; {
		before = len(done)
		threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name()) // the kernel's own numbers
			done[thread.Name()] = true
			if err := unix.SchedSetAttr(id, &unix.SchedAttr{Policy: unix.SCHED_IDLE, Nice: 19}, 0); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
		}
	}
	return nil
}

// OwnCPU is the processor time that this process has used. It works behind the walls.
func OwnCPU() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // fails only for a bad clock
	return time.Duration(t.Nano())
}
