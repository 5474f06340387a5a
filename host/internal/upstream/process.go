package upstream

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/jail"
)

// exitTime is what a process is given after its input ends, and again after it is told to stop.
const exitTime = time.Second

// behind lists the folders of the projects that a process is an upstream of. A client's
// file often has Airlock's own entry, which would otherwise start itself without end.
const behind = "AIRLOCK_BEHIND"

func environment(launch config.Launch) []string {
	env := append([]string{behind + "=" + launch.Dir + string(os.PathListSeparator) + os.Getenv(behind)}, jail.Environ()...)
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		env = append(env, name+"="+launch.Env[name])
	}
	return env
}

// A process is a server on standard input and output. The SDK's own transport would
// end the session at a stray line of output, and leave the process's children running.
type process struct {
	link     *link
	stdin    io.WriteCloser
	incoming chan jsonrpc.Message
	outgoing chan []byte
	exited   chan struct{}
}

// spawn starts a server's command.
func (l *link) spawn(launch config.Launch) (mcp.Transport, error) {
	if slices.Contains(filepath.SplitList(os.Getenv(behind)), launch.Dir) {
		return nil, errors.New(`this project is its own upstream: take Airlock's entry out of "mcpServers"`)
	}
	if _, err := os.Stat(launch.Cwd); err != nil {
		return nil, fmt.Errorf(`its "cwd": %w`, err)
	}
	cmd := exec.Command(launch.Command, launch.Args...)
	stdout, toStdout := io.Pipe()
	stderr, toStderr := io.Pipe()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = launch.Cwd, environment(launch), toStdout, toStderr, exitTime
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	g, err := jail.StartGroup(cmd)
	if err != nil && strings.Contains(launch.Command, " ") {
		return nil, fmt.Errorf(`%w: "command" is only the program, and its arguments go in "args"`, err)
	} else if err != nil {
		return nil, err
	}
	p := &process{link: l, stdin: stdin, incoming: make(chan jsonrpc.Message), outgoing: make(chan []byte), exited: make(chan struct{})}
	var reading sync.WaitGroup
	reading.Go(func() { p.readOutput(stdout) })
	reading.Go(func() { p.readErrors(stderr) })
	go p.writeInput()
	go func() {
		_ = cmd.Wait() // ProcessState says the same
		g.Kill()
		toStdout.Close()
		toStderr.Close()
		reading.Wait()
		l.end(fmt.Errorf("its process ended (%v)", cmd.ProcessState))
		close(p.exited)
	}()
	l.release = func() { p.stop(g) }
	return &tapped{link: l, transport: p}, nil
}

func (p *process) stop(g *jail.Group) {
	p.stdin.Close()
	for _, insist := range []func(){g.Terminate, g.Kill} {
		select {
		case <-p.exited:
		case <-time.After(exitTime):
			insist()
		}
	}
	<-p.exited
}

func (p *process) readOutput(stdout io.ReadCloser) {
	defer stdout.Close()
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
		if err != nil {
			p.report("stdout", line)
			continue
		}
		select {
		case p.incoming <- message:
		case <-p.link.alive.Done():
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.link.end(errTooLong)
	}
}

// readErrors logs the start of each line.
func (p *process) readErrors(stderr io.Reader) {
	lines := bufio.NewReaderSize(stderr, 64<<10)
	for continued := false; ; {
		line, more, err := lines.ReadLine()
		if err != nil {
			return
		}
		if !continued {
			p.report("stderr", bytes.TrimSpace(line))
		}
		continued = more
	}
}

func (p *process) report(stream string, line []byte) {
	if len(line) > 0 {
		p.link.server.log.Info("upstream log", "as", stream, "text", p.link.hide(string(line)))
	}
}

// writeInput is apart so that a request can give up on a process that does not read.
func (p *process) writeInput() {
	for {
		select {
		case line := <-p.outgoing:
			_, _ = p.stdin.Write(line) // the end of the process says more than a broken pipe
		case <-p.link.alive.Done():
			return
		}
	}
}

func (p *process) Connect(context.Context) (mcp.Connection, error) { return p, nil }

func (p *process) SessionID() string { return "" }

func (p *process) Close() error { return p.stdin.Close() }

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-p.incoming:
		return message, nil
	case <-p.link.alive.Done():
		return nil, context.Cause(p.link.alive)
	}
}

func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case p.outgoing <- append(data, '\n'):
		return nil
	case <-p.link.alive.Done():
		return context.Cause(p.link.alive)
	case <-ctx.Done():
		return ctx.Err()
	}
}
