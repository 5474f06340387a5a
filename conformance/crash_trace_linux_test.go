package conformance

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A victim is a command that is killed as it is about to take its nth step. A step is a
// system call that changes a file, sends something, or exits: what a kill leaves behind
// depends on which of those were made. A commit is so brief that a timer would miss it.
type victim struct {
	process *os.Process
	stdout  *os.File
	ended   chan struct{}

	// These are set once it has ended.
	steps    int
	inCommit bool  // it was killed while writing or flushing SQLite's log
	workers  []int // that it had then
}

// startVictim never kills if killAt is 0.
func startVictim(t *testing.T, cmd *exec.Cmd, killAt int) *victim {
	t.Helper()
	stdout, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	v, started := &victim{stdout: stdout, ended: make(chan struct{})}, make(chan error)
	cmd.Stdout, cmd.SysProcAttr = theirs, &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	go func() {
		defer close(v.ended)
		runtime.LockOSThread() // the tracer is a thread
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		v.process = cmd.Process
		if started <- err; err == nil {
			v.follow(killAt)
		}
	}()
	if err := <-started; errors.Is(err, syscall.EPERM) && os.Getenv("CI") == "" {
		t.Skipf("this system does not let a process trace its child: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { v.kill(); stdout.Close() })
	return v
}

func (v *victim) kill() {
	_ = v.process.Kill() // it may have ended
	<-v.ended
}

// follow resumes each thread that stops, until none is left. A thread can be killed at
// any moment, so a request about one may fail.
func (v *victim) follow(killAt int) {
	pid := v.process.Pid
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		if errors.Is(err, unix.EINTR) || err == nil && !status.Stopped() {
			continue
		} else if err != nil {
			return
		}
		var deliver unix.Signal
		switch signal := status.StopSignal(); signal {
		case unix.SIGTRAP | 0x80:
			v.atSystemCall(thread, killAt)
		case unix.SIGTRAP, unix.SIGSTOP: // the program or a thread has started
			_ = unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL)
		default:
			deliver = signal
		}
		_ = unix.PtraceSyscall(thread, int(deliver))
	}
}

func (v *victim) atSystemCall(thread, killAt int) {
	file, isStep := stepOf(thread)
	if !isStep {
		return
	}
	if v.steps++; v.steps == killAt {
		v.inCommit, v.workers = strings.HasSuffix(file, "store.db-wal"), childrenOf(v.process.Pid)
		_ = v.process.Kill() // it is stopped, so it has not ended
	}
}

// stepOf tells whether a thread is entering a step, and what that writes to, if anything.
func stepOf(thread int) (file string, isStep bool) {
	var call struct { // ptrace_syscall_info
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if errno != 0 || call.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return "", false
	}
	switch call.number {
	case unix.SYS_MKDIRAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT, unix.SYS_COPY_FILE_RANGE, unix.SYS_EXIT_GROUP:
		return "", true
	case unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_FTRUNCATE, unix.SYS_FSYNC, unix.SYS_FDATASYNC:
		file, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.args[0]))
		return file, !strings.HasPrefix(file, "anon_inode:") // Go's scheduler waking itself
	}
	return "", false
}
