package stock

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// filtersOf counts the seccomp filters of a process, or gives -1.
func filtersOf(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`Seccomp_filters:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return -1
	}
	n, _ := strconv.Atoi(string(match[1]))
	return n
}

func TestTheChildIsSealed(t *testing.T) {
	own := filtersOf(os.Getpid())
	if own < 0 {
		t.Skip("this kernel does not count seccomp filters")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cmd, out, err := start(ctx, jobOf(t, spin, time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { cancel(); _ = cmd.Wait() }()
	if _, err := out.Read(make([]byte, 1)); err != nil { // it has compiled
		t.Fatal(err)
	}
	if got := filtersOf(cmd.Process.Pid); got != own+2 {
		t.Errorf("the child has %d filters, and its parent %d: want one raised and one sealed", got, own)
	}
}
