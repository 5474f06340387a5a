package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/airlock/airlock/host/internal/confine"
)

// Probe starts a worker and has it try each of its walls. The command is that
// of Options.
func Probe(ctx context.Context, command string) ([]confine.Wall, error) {
	bait, err := os.CreateTemp("", "airlock-probe")
	if err != nil {
		return nil, err
	}
	_ = bait.Close()
	defer os.Remove(bait.Name())
	path, err := filepath.Abs(bait.Name())
	if err != nil {
		return nil, err
	}
	c, detach, err := startChild(ctx, command, "probe")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	defer detach()
	defer c.stop()
	watch, memoryCap := newWatch(c)
	watch.close()
	walls, err := c.askWalls(&message{kind: kindProbe, path: path})
	if err != nil {
		c.stop()
		return nil, fmt.Errorf("the worker died as it tried its walls: %w", c.death())
	}
	return append(walls, memoryCap, c.orphan()), ctx.Err()
}

// orphan lets go of the worker's input, as the end of this process would.
func (c *child) orphan() confine.Wall {
	_ = c.stdin.Close()
	var err error
	select {
	case <-c.exited:
	case <-time.After(startTimeout):
		err = errors.New("the worker went on without its parent")
	}
	return confine.Outcome(confine.ParentDeath, "a worker ends when its parent does", err)
}
