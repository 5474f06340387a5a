package worker

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
)

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(data)
}

// A worker is not dumpable, so only root can look at it from outside. This looks
// before it has been told to raise its walls.
func TestWorkerInheritsNothing(t *testing.T) {
	t.Setenv("SECRET", "value")
	secret := filepath.Join(t.TempDir(), "secret")
	fd, err := syscall.Open(secret, syscall.O_CREAT|syscall.O_RDWR, 0o600) // without O_CLOEXEC
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(fd)
	c, detach, err := startChild(t.Context(), "", "tool")
	if err != nil {
		t.Fatal(err)
	}
	defer c.stop()
	defer detach()
	pid := c.cmd.Process.Pid
	if env := procFile(pid, "environ"); !regexp.MustCompile(`^((PLUGIN_\w+|AIRLOCK_WORKER|GOMAXPROCS)=[^\x00]*\x00)+$`).MatchString(env) {
		t.Errorf("environment: %q", env)
	}
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range open {
		if target, _ := os.Readlink(link); target == secret {
			t.Error("it has the parent's file open")
		}
	}
	if group, _ := syscall.Getpgid(pid); group != pid || len(open) < 3 {
		t.Errorf("process %d is in group %d, with descriptors %q", pid, group, open)
	}
	if limits := procFile(pid, "limits"); !regexp.MustCompile(`Max core file size +0 +0 `).MatchString(limits) {
		t.Error(limits)
	}
	if args := procFile(pid, "cmdline"); args != "airlock-worker\x00tool\x00" {
		t.Errorf("ps shows %q", args)
	}
}

func TestEveryThreadIsConfined(t *testing.T) {
	pid := current(load(t, patient)).cmd.Process.Pid
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	if err != nil {
		t.Fatal(err)
	}
	for _, thread := range threads {
		if status := procFile(pid, "task/"+thread.Name()+"/status"); !strings.Contains(status, "NoNewPrivs:\t1\nSeccomp:\t2") {
			t.Error(status)
		}
	}
	if dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid)); dir != "/" && !errors.Is(err, os.ErrPermission) {
		t.Errorf("its folder is %q (%v)", dir, err)
	}
}

func TestNoZombiesOrDescriptorsAreLeft(t *testing.T) {
	count := func() int {
		open, _ := os.ReadDir("/proc/self/fd")
		return len(open)
	}
	load(t, patient).Close() // the runtime opens some for good
	before := count()
	p := load(t, patient)
	killed := current(p).cmd.Process.Pid
	killWorker(p)
	call(p, "echo", "")
	closed := current(p).cmd.Process.Pid
	p.Close()
	_, _ = tryLoad(t, `(module (memory 1000))`, patient, Options{})
	if stat := procFile(killed, "stat") + procFile(closed, "stat"); stat != "" || count() > before {
		t.Errorf("%d descriptors became %d; processes: %s", before, count(), stat)
	}
}

func TestWorkerOutlivesTheThreadThatLoadedIt(t *testing.T) {
	loaded := make(chan *Plugin)
	var thread int
	go func() {
		runtime.LockOSThread() // so the thread ends with the goroutine
		thread = syscall.Gettid()
		p, _ := tryLoad(t, testModule, patient, Options{})
		loaded <- p
	}()
	p := <-loaded
	first := current(p)
	eventually(t, "the thread has ended", func() bool {
		return thread == os.Getpid() || procFile(os.Getpid(), fmt.Sprintf("task/%d/stat", thread)) == ""
	})
	if wantOutput(t, call(p, "echo", "x"), "x"); current(p) != first {
		t.Error("the worker was replaced:", first.death())
	}
}

// The worker is stopped while it compiles, so only the kernel can end it.
func TestWorkerDiesWithItsParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		beTheParent(t)
	}
	temp := t.TempDir()
	parent := exec.Command(os.Args[0], "-test.run=^TestWorkerDiesWithItsParent$")
	parent.Env = append(os.Environ(), "BE_THE_PARENT=1", "TMPDIR="+temp)
	out, err := parent.StdoutPipe()
	if err := errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	var pid int
	_, err = fmt.Fscan(bufio.NewReader(out), &pid)
	_, _ = parent.Process.Kill(), parent.Wait()
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the worker is dead", func() bool {
		stat := procFile(pid, "stat")
		return stat == "" || strings.Contains(stat, ") Z ")
	})
	wantEmpty(t, temp)
}

func beTheParent(t *testing.T) {
	c, _, err := startChild(t.Context(), "", "compile:hang")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.askWalls(&message{kind: kindConfine}); err != nil {
		t.Fatal(err)
	}
	_, _ = c.stdin.Write((&message{kind: kindLoad, module: []byte("\x00asm\x01\x00\x00\x00"), spec: specOf(patient)}).appendTo(nil))
	freeze(t, c)
	fmt.Println(c.cmd.Process.Pid)
	time.Sleep(time.Minute)
}

func freeze(t *testing.T, c *child) {
	_ = c.cmd.Process.Signal(syscall.SIGSTOP)
	eventually(t, "the worker has stopped", func() bool { return strings.Contains(procFile(c.cmd.Process.Pid, "stat"), ") T ") })
}

func TestFrozenWorkerCostsOneCall(t *testing.T) {
	p := load(t, hasty())
	freeze(t, current(p).child)
	requests, worlds := batchOf(3, "ask")
	requests[0].Input = make([]byte, mib) // more than the pipe holds
	outcomes := p.Batch(t.Context(), requests, worlds)
	wantFailure(t, outcomes[0].Err, abi.CodeTimeout, "300ms")
	wantOutput(t, outcomes[1], "KEY1")
	wantOutput(t, outcomes[2], "KEY2")
}

func TestCommandThatIsNoWorker(t *testing.T) {
	dir, temp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	for name, c := range map[string]struct{ content, words string }{
		"old":     {"#!/bin/sh\necho '1|999|unix|socket|netrpc|'\nread line", "incompatible API version"},
		"broken":  {"#!/bin/sh\necho 'no such library' >&2\nexit 3", "no such library"},
		"garbage": {"\x00", "exec format error"},
		"missing": {"", "no such file"},
	} {
		command := filepath.Join(dir, name)
		if c.content != "" {
			if err := os.WriteFile(command, []byte(c.content), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		_, err := tryLoad(t, testModule, patient, Options{Command: command})
		if _, blamed := errors.AsType[*abi.Failure](err); err == nil || blamed || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: %v", name, err)
		}
	}
	wantEmpty(t, temp)
}
