//go:build unix

package worker

import (
	"os"
	"syscall"
)

// pollable lets a goroutine wait on an inherited pipe without its thread, which
// can then run the call that has just been read.
func pollable(f *os.File) *os.File {
	fd := f.Fd()
	if syscall.SetNonblock(int(fd), true) != nil {
		return f
	}
	return os.NewFile(fd, f.Name())
}
