//go:build amd64 || arm64

package confine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// verdict runs a filter on a call, as the kernel would, without making the call.
func verdict(t *testing.T, filter []unix.SockFilter, arch, call uint32, args ...uint64) unix.Errno {
	data := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, call), arch)
	data, _ = binary.Append(append(data, make([]byte, 8)...), binary.LittleEndian, append(args, 0, 0))
	var word uint32
	for at := 0; ; at++ {
		switch i := filter[at]; i.Code {
		case unix.BPF_LD | unix.BPF_W | unix.BPF_ABS:
			word = binary.LittleEndian.Uint32(data[i.K:])
		case unix.BPF_ALU | unix.BPF_AND | unix.BPF_K:
			word &= i.K
		case unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K:
			if word == i.K {
				at += int(i.Jt)
			} else {
				at += int(i.Jf)
			}
		case unix.BPF_RET | unix.BPF_K:
			return unix.Errno(i.K & unix.SECCOMP_RET_DATA)
		default:
			t.Fatalf("unknown instruction %+v", i)
		}
	}
}

func TestFilters(t *testing.T) {
	const thread, no = unix.CLONE_VM | unix.CLONE_SIGHAND | unix.CLONE_THREAD, unix.EPERM
	self := uint64(os.Getpid())
	compiling, running := assemble(whileCompiling(8)), assemble(whileRunning())
	for name, c := range map[string]struct {
		call               uint32
		args               []uint64
		compiling, running unix.Errno
	}{
		"mmap":               {unix.SYS_MMAP, nil, 0, 0},
		"memfd_create":       {unix.SYS_MEMFD_CREATE, nil, 0, 0},
		"a thread":           {unix.SYS_CLONE, []uint64{thread}, 0, 0},
		"a signal to itself": {unix.SYS_TGKILL, []uint64{self}, 0, 0},
		"seals":              {unix.SYS_FCNTL, []uint64{3, unix.F_ADD_SEALS}, 0, 0},
		"flags":              {unix.SYS_FCNTL, []uint64{3, unix.F_GETFD}, 0, 0},
		"clone3":             {unix.SYS_CLONE3, nil, unix.ENOSYS, unix.ENOSYS},
		"open":               {unix.SYS_OPENAT, nil, 0, no},
		"stat":               {unix.SYS_NEWFSTATAT, nil, 0, no},
		"unlink":             {unix.SYS_UNLINKAT, nil, 0, no},
		"fork":               {unix.SYS_CLONE, []uint64{uint64(unix.SIGCHLD)}, no, no},
		"a namespace":        {unix.SYS_CLONE, []uint64{thread | unix.CLONE_NEWNET}, no, no},
		"kill":               {unix.SYS_KILL, []uint64{self + 1}, no, no},
		"kill its group":     {unix.SYS_KILL, []uint64{0}, no, no},
		"tgkill":             {unix.SYS_TGKILL, []uint64{self + 1}, no, no},
		"tkill":              {unix.SYS_TKILL, []uint64{self + 1, 33}, no, no},
		"a signal by fcntl":  {unix.SYS_FCNTL, []uint64{3, unix.F_SETOWN}, no, no},
		"outlive its parent": {unix.SYS_PRCTL, []uint64{unix.PR_SET_PDEATHSIG}, no, no},
		"x32":                {1<<30 | unix.SYS_READ, nil, no, no},
	} {
		got := [2]unix.Errno{verdict(t, compiling, auditArch, c.call, c.args...), verdict(t, running, auditArch, c.call, c.args...)}
		if got != [2]unix.Errno{c.compiling, c.running} {
			t.Errorf("%s: %d while compiling and %d while running", name, got[0], got[1])
		}
	}
	for _, call := range []uint32{
		unix.SYS_SOCKET, unix.SYS_SOCKETPAIR, unix.SYS_CONNECT, unix.SYS_ACCEPT4, unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_PTRACE,
		unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_IO_URING_SETUP, unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_IOCTL,
		unix.SYS_SYMLINKAT, unix.SYS_PRLIMIT64, unix.SYS_SETPGID, unix.SYS_BPF,
	} {
		if verdict(t, compiling, auditArch, call) != no || verdict(t, running, auditArch, call) != no {
			t.Errorf("system call %d is allowed", call)
		}
	}
	if verdict(t, running, unix.AUDIT_ARCH_I386, unix.SYS_READ) != no {
		t.Error("another architecture is allowed")
	}
}

func TestProbeSeesAWallThatDoesNotHold(t *testing.T) {
	up := Wall{Name: Seccomp, Up: true}
	for _, got := range []error{nil, unix.EACCES} {
		if w := tried(up, "open a file", got, unix.EPERM); w.Up || w.Detail == "" {
			t.Errorf("after %v: %+v", got, w)
		}
	}
}

// The walls bind a process for good, so they are raised in another.
func TestProbe(t *testing.T) {
	if file := os.Getenv("PROBE"); file != "" {
		walls, err := Probe(file)
		if err != nil || slices.ContainsFunc(walls, func(w Wall) bool { return !w.Up }) {
			fmt.Println(walls, err)
			unix.Exit(1)
		}
		unix.Exit(0)
	}
	if _, err := landlockVersion(); err != nil {
		t.Skip(err)
	}
	file := t.TempDir() + "/bait"
	cmd := exec.Command(os.Args[0], "-test.run=^TestProbe$")
	cmd.Env = append(os.Environ(), "PROBE="+file)
	written := os.WriteFile(file, nil, 0o600)
	if out, err := cmd.CombinedOutput(); errors.Join(written, err) != nil {
		t.Errorf("%v, %v: %s", written, err, out)
	}
}

func TestStatOfAProcessWithAMisleadingName(t *testing.T) {
	got, err := parseStat([]byte("7 (a) S 1 2 3) R 1 7 7 0 -1 4194304 90 0 0 0 150 25 0 0 20 0 1 0 99 5000000 300 18446744073709551615\n"))
	if want := (Usage{300 * int64(os.Getpagesize()), 1750 * time.Millisecond}); err != nil || got != want {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
}

func FuzzParseStat(f *testing.F) {
	own, _ := os.ReadFile("/proc/self/stat")
	want, err := parseStat(own)
	if err != nil || want.Resident <= 0 {
		f.Fatalf("this process: %+v (%v)", want, err)
	}
	f.Add([]byte(") R 1"))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = parseStat(text)
		if got, err := parseStat(append(slices.Clip(text), own...)); err != nil || got != want {
			t.Errorf("the name %q made it %+v (%v)", text, got, err)
		}
	})
}
