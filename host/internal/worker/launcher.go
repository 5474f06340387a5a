package worker

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strconv"
	"time"
)

// launcher is how go-plugin runs a child. Its own way would hand the worker this
// process's standard input, and dial whatever address the worker names.
type launcher struct{ *child }

func (l launcher) Start(context.Context) error {
	var stdin, stdout, stderr *os.File // the worker's ends
	var errs [3]error
	stdin, l.stdin, errs[0] = os.Pipe()
	l.stdout, stdout, errs[1] = os.Pipe()
	l.stderr, stderr, errs[2] = os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	l.cmd.Stdin, l.cmd.Stdout, l.cmd.Stderr = stdin, stdout, stderr
	l.messages = bufio.NewReaderSize(l.stdout, pipeSize)
	started := make(chan error)
	go l.run(started)
	return <-started
}

// pipeSize is what a pipe holds, and so the most that one read can return.
const pipeSize = 64 << 10

// run keeps one thread from the start of the process to its end, because Linux
// kills the worker when that thread ends.
func (l launcher) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(l.exited)
	err := l.cmd.Start()
	if started <- err; err != nil {
		return
	}
	_ = l.cmd.Wait() // see death
	// A command that is no worker may have left its pipes to a child of its own.
	last := time.Now().Add(killGrace)
	_, _ = l.stdout.SetReadDeadline(last), l.stderr.SetReadDeadline(last)
}

func (l launcher) Wait(context.Context) error {
	<-l.exited
	return nil
}

func (l launcher) Kill(context.Context) error {
	l.kill(errStopped)
	return nil
}

// Stdout gives go-plugin the handshake alone. Messages follow it.
func (l launcher) Stdout() io.ReadCloser { return io.NopCloser(&oneLine{from: l.messages}) }

func (l launcher) Stderr() io.ReadCloser { return l.stderr }

func (l launcher) Name() string { return l.cmd.Path }

// ID is empty unless the process has started.
func (l launcher) ID() string {
	if l.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(l.cmd.Process.Pid)
}

func (launcher) Diagnose(context.Context) string { return "" }

// PluginToHost gives an address that cannot be dialled. A session of net/rpc
// over yamux would take frames and streams from the worker without bound.
func (launcher) PluginToHost(_, _ string) (network, address string, err error) {
	return "unix", "", nil
}

func (launcher) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

// oneLine reads up to the first newline, and no further.
type oneLine struct {
	from  *bufio.Reader
	ended bool
}

func (r *oneLine) Read(p []byte) (n int, err error) {
	for ; n < len(p); n++ {
		if r.ended {
			return n, io.EOF
		}
		if p[n], err = r.from.ReadByte(); err != nil {
			return n, err
		}
		r.ended = p[n] == '\n'
	}
	return n, nil
}
