//go:build unix

package confine

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Shed turns off core dumps, and closes the descriptors that this process
// inherited, but for the standard three. They are those that stay open across
// exec, which none that Go opens does.
func Shed() error {
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return fmt.Errorf("turn off core dumps: %w", err)
	}
	for _, fd := range descriptors() {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
	return nil
}

// descriptors lists those that may be open.
func descriptors() (fds []int) {
	entries, err := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			fds = append(fds, fd)
		}
	}
	for fd := 0; err != nil && fd < 1<<16; fd++ {
		fds = append(fds, fd)
	}
	return fds
}
