//go:build !linux

package jail

import (
	"context"
	"os/exec"
)

func (c Command) run(ctx context.Context, cmd *exec.Cmd) (exposure string, err error) {
	const why = "only Linux has Landlock"
	cmd.Path, cmd.Args, cmd.Env = c.Path, c.Args, c.environ()
	g, err := StartGroup(cmd)
	if err != nil {
		return why, err
	}
	return why, await(ctx, cmd, g)
}
