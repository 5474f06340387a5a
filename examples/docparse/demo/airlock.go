package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// airlock is the command, set to work on one project.
type airlock struct{ binary, dir string }

func (a airlock) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, a.binary, append([]string{"-C", a.dir}, args...)...)
}

// ask runs a command and decodes its result. Exit code 1 is a verdict like any
// other, unless it comes with an error.
func (a airlock) ask(ctx context.Context, result any, args ...string) error {
	var stderr bytes.Buffer
	cmd := a.command(ctx, append(args, "--json")...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	var reply struct{ Error any }
	if json.Unmarshal(stdout, &reply) != nil || reply.Error != nil {
		return fmt.Errorf("airlock %s: %w", strings.Join(args, " "), errors.Join(err, errors.New(stderr.String())))
	}
	return json.Unmarshal(stdout, result)
}

// A verdict is where a version stands, and why.
type verdict struct {
	ID, State string
	Reasons   []reason
}

type reason struct{ Code, Message string }

// check fails unless the verdict has this state and all these reasons.
func (v verdict) check(state string, codes ...string) error {
	if v.State != state {
		return fmt.Errorf("%s should be in the state %s, not %s", v.ID, state, v.State)
	}
	for _, code := range codes {
		if !slices.ContainsFunc(v.Reasons, func(r reason) bool { return r.Code == code }) {
			return fmt.Errorf("%s should have the reason %s", v.ID, code)
		}
	}
	return nil
}

// standing looks a candidate up in the project's status.
func (a airlock) standing(ctx context.Context, id string) (verdict, error) {
	var status struct {
		Tools []struct{ Candidates []verdict }
	}
	if err := a.ask(ctx, &status, "status"); err != nil {
		return verdict{}, err
	}
	for _, tool := range status.Tools {
		for _, candidate := range tool.Candidates {
			if candidate.ID == id {
				return candidate, nil
			}
		}
	}
	return verdict{}, fmt.Errorf("airlock status does not list %s", id)
}
