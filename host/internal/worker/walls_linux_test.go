package worker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/memory"
)

// beforeServing makes the kernel seem to lack a wall, if the plugin's name says so.
func beforeServing(name string) {
	for wall, call := range map[string]uint32{confine.Landlock: unix.SYS_LANDLOCK_CREATE_RULESET, confine.Seccomp: unix.SYS_SECCOMP} {
		if !strings.HasSuffix(name, "without "+wall) {
			continue
		}
		filter := []unix.SockFilter{
			{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
			{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		}
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		_, _, _ = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	}
}

// tryWalls, for the fault "files DIR", writes in and beside the cache entry in
// that folder. It does so from many threads, and its error says how that went.
func tryWalls(fault string) error {
	dir, ok := strings.CutPrefix(fault, "files ")
	if !ok {
		return nil
	}
	dir, _, _ = strings.Cut(dir, " without ")
	results := make([]string, 16)
	var locked, done sync.WaitGroup
	locked.Add(len(results))
	for i := range results {
		done.Go(func() {
			runtime.LockOSThread()
			locked.Done()
			locked.Wait()
			write := func(name string) error { return errors.Unwrap(os.WriteFile(filepath.Join(dir, name), nil, 0o600)) }
			results[i] = fmt.Sprintf("entry: %v; beside: %v; tracks writes: %v.", write("entry/file"), write("file"), memory.TracksWrites())
		})
	}
	done.Wait()
	return errors.New(strings.Join(slices.Compact(results), " BUT "))
}

// needWalls skips a test on a kernel that lacks a wall.
func needWalls(t *testing.T) {
	t.Helper()
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 {
		t.Skip("this kernel has no Landlock:", errno)
	}
}

func TestFilesAreGivenUpInTwoStages(t *testing.T) {
	needWalls(t)
	const landlock, seccomp = "permission denied", "operation not permitted"
	for _, c := range []struct{ stage, without, entry, beside string }{
		{"compile", "", "<nil>", landlock},
		{"init", "", seccomp, seccomp},
		{"init", " without landlock", seccomp, seccomp},
		{"init", " without seccomp", landlock, landlock},
	} {
		dir := t.TempDir()
		entry := filepath.Join(dir, "entry")
		if err := os.Mkdir(entry, 0o700); err != nil {
			t.Fatal(err)
		}
		_, err := tryLoad(t, testModule, patient, Options{Name: c.stage + ":files " + dir + c.without, Cache: cache.Entry(entry)})
		want := fmt.Sprintf(": entry: %s; beside: %s; tracks writes: %v.", c.entry, c.beside, memory.TracksWrites())
		if wantFailure(t, err, abi.CodeInvalidModule, want); strings.Contains(err.Error(), "BUT") {
			t.Errorf("the threads differ: %v", err)
		}
	}
}

func TestMissingWallIsNeverSilent(t *testing.T) {
	needWalls(t)
	for _, wall := range []string{confine.Landlock, confine.Seccomp} {
		var warnings []string
		opts := Options{Name: "tool without " + wall, Warn: func(w string) { warnings = append(warnings, w) }}
		p, err := tryLoad(t, testModule, patient, opts)
		if err != nil {
			t.Fatal(err)
		}
		killWorker(p)
		wantOutput(t, call(p, "echo", "x"), "x")
		want := "lacks the " + wall + " wall"
		if len(warnings) != 1 || !strings.Contains(warnings[0], want) {
			t.Errorf("warnings = %q, want one with %q", warnings, want)
		}
		opts.Strict = true
		_, err = tryLoad(t, testModule, patient, opts)
		if _, blamed := errors.AsType[*abi.Failure](err); err == nil || blamed || !strings.Contains(err.Error(), want) {
			t.Errorf("strict: %v", err)
		}
	}
	if _, err := tryLoad(t, testModule, patient, Options{Strict: true}); err != nil {
		t.Error(err)
	}
}

func TestProbe(t *testing.T) {
	needWalls(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	walls, err := Probe(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	var up []string
	for _, wall := range walls {
		if wall.Up {
			up = append(up, wall.Name)
		}
	}
	if want := []string{"landlock", "seccomp", "memory cap", "parent death"}; !slices.Equal(up, want) {
		t.Errorf("walls = %+v", walls)
	}
	wantEmpty(t, temp)
}
