package main

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/term"
)

// endless is standard input that never runs out.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func runOnInput(ctx context.Context, stdin io.Reader) (exitCode int, stderr string) {
	var messages strings.Builder
	a := &app{stdin: stdin, stdout: term.New(io.Discard), stderr: term.New(&messages)}
	return a.execute(ctx, []string{"run", "any.wasm", "--input-file", "-"}), messages.String()
}

func TestInputOverTheLimitIsNotReadToItsEnd(t *testing.T) {
	var stdin endless
	code, stderr := runOnInput(t.Context(), &stdin)
	if code != exitRefused || !strings.Contains(stderr, "limit of 16 MiB") || stdin.read > host.MaxInput+1 {
		t.Errorf("exit %d after %d bytes: %s", code, stdin.read, stderr)
	}
}

func TestInterruptEndsAReadThatBlocks(t *testing.T) {
	stdin, silent := io.Pipe()
	defer silent.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code, stderr := runOnInput(ctx, stdin); code != exitInterrupted {
		t.Errorf("exit %d: %s", code, stderr)
	}
}
