//go:build unix

package build

import (
	"os/exec"
	"syscall"
)

// A group is a command and its descendants: a process group.
type group struct{ id int }

func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	return group{id: cmd.Process.Pid}, nil
}

// kill can fail only if the group has already ended.
func (g group) kill() { _ = syscall.Kill(-g.id, syscall.SIGKILL) }

func (g group) close() {}
