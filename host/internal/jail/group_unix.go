//go:build unix

package jail

import (
	"os/exec"
	"sync"
	"syscall"
)

// A Group is a command and its descendants: a process group.
type Group struct {
	id   int
	kill func()
}

// undertaker kills its own group when its input ends, which it does however Airlock
// dies. The kernel's own signal for that is Linux's alone, and reaches only the
// command, which is often a launcher such as npx.
const undertaker = `trap '' HUP INT TERM; read line; kill -s KILL 0`

// StartGroup starts cmd as the first of a Group.
func StartGroup(cmd *exec.Cmd) (*Group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &Group{id: cmd.Process.Pid}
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

// Kill ends all its processes. It may be called again.
func (g *Group) Kill() { g.kill() }

// Terminate asks them to end, where the system has a way to ask.
func (g *Group) Terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }
