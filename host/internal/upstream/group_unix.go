//go:build unix

package upstream

import (
	"os/exec"
	"sync"
	"syscall"
)

// A group is a command and its descendants: a process group.
type group struct {
	id   int
	kill func()
}

// undertaker kills its own group when its input ends, which it does however Airlock
// dies. The kernel's own signal for that is Linux's alone, and reaches only the
// command, which is often a launcher such as npx.
const undertaker = `trap '' HUP INT TERM; read line; kill -s KILL 0`

func startGroup(cmd *exec.Cmd) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &group{id: cmd.Process.Pid}
	sh := exec.Command("/bin/sh", "-c", undertaker)
	sh.Env, sh.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	// Without a shell, all that is lost is the clean-up after a crash.
	if _, err := sh.StdinPipe(); err == nil {
		_ = sh.Start()
	}
	g.kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-g.id, syscall.SIGKILL)
		_ = sh.Wait()
	})
	return g, nil
}

func (g *group) terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }
