package worker

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-plugin"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/cache"
	"github.com/airlock/airlock/host/internal/confine"
	"github.com/airlock/airlock/host/internal/engine"
	"github.com/airlock/airlock/host/internal/memory"
	"github.com/airlock/airlock/host/internal/meter"
)

// Requested reports whether this process was started as a worker.
func Requested() bool { return os.Getenv(handshake.MagicCookieKey) == handshake.MagicCookieValue }

// Serve makes this process a worker, and never returns. It may be called from
// an init function. The engine can use its cache entry until Compile returns,
// and no file after that.
func Serve(newEngine func(cache.Entry) engine.Engine) {
	if !Requested() {
		fmt.Fprintf(os.Stderr, "%s is a worker: airlock starts it to run a plugin in. It does nothing by itself.\n", filepath.Base(os.Args[0]))
		os.Exit(2)
	}
	// C libraries read /proc to learn of the main thread's stack, so keep guests off it.
	runtime.LockOSThread()
	s := &server{newEngine: newEngine, stdout: os.Stdout, stderr: os.Stderr, runs: map[uint64]*serverRun{}}
	s.must(confine.Shed())
	log.SetOutput(io.Discard)
	s.out = pollable(os.Stdout)
	go s.readAll(bufio.NewReaderSize(pollable(os.Stdin), pipeSize))
	plugin.Serve(&plugin.ServeConfig{HandshakeConfig: handshake, Plugins: plugin.PluginSet{}, Logger: silent()})
	if !s.greeted.Load() {
		s.must(errors.New("cannot make a socket in the folder for temporary files"))
	}
	select {} // the walls have shut go-plugin's listener, which no one dials
}

// server is the worker's side.
type server struct {
	newEngine func(cache.Entry) engine.Engine
	// The first standard files, which go-plugin replaces. They would be closed if
	// they were collected.
	stdout, stderr *os.File
	greeted        atomic.Bool

	entry  cache.Entry
	walls  *confine.Walls
	limits abi.Limits
	heap   heap
	plugin atomic.Pointer[engine.Plugin]

	writing sync.Mutex
	out     io.Writer

	mu   sync.Mutex
	runs map[uint64]*serverRun
}

// must ends the worker on an error, which its parent will quote.
func (s *server) must(err error) {
	if err != nil {
		fmt.Fprintln(s.stderr, err)
		os.Exit(1)
	}
}

// readAll never waits for a module, so the worker ends as soon as its parent's
// end of the pipe closes.
func (s *server) readAll(in io.Reader) {
	const large = math.MaxInt64
	accepted := bounds{kindConfine: large, kindProbe: large, kindLoad: large, kindRun: large, kindReply: large, kindCancel: large}
	for {
		m, err := readMessage(in, accepted)
		s.must(err)
		switch m.kind {
		case kindConfine:
			s.prepare()
			s.entry, s.walls = cache.Entry(m.path), confine.Raise(m.path)
			s.send(&message{kind: kindWalls, walls: s.walls.List()})
		case kindProbe:
			s.prepare()
			walls, err := confine.Probe(m.path)
			s.must(err)
			s.send(&message{kind: kindWalls, walls: walls})
		case kindLoad:
			s.limits = m.spec.Limits
			go s.load(m.module, m.spec)
		default:
			s.dispatch(m)
		}
	}
}

// prepare does what cannot be done behind the walls.
func (s *server) prepare() {
	s.greeted.Store(true)
	s.must(os.Chdir("/"))
	memory.TracksWrites()
	rand.Text()
}

func (s *server) send(m *message) { s.write(m.appendTo(nil)) }

func (s *server) write(frames []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(frames)
	s.must(err)
}

func (s *server) load(module []byte, spec engine.Spec) {
	metered, err := s.entry.Meter(module)
	if err != nil {
		s.send(&message{kind: kindLoaded, failure: sendable(engine.Invalid(err))})
		return
	}
	p, err := engine.Load(context.Background(), sealing{s.newEngine(s.entry), s}, metered, spec)
	if err != nil {
		s.send(&message{kind: kindLoaded, failure: sendable(err)})
		return
	}
	s.plugin.Store(p)
	s.send(&message{kind: kindLoaded, exports: p.Exports()})
}

// sealing is an Engine that gives up files between compiling and running.
type sealing struct {
	engine.Engine
	server *server
}

func (e sealing) Compile(m *meter.Module, funcs []*abi.Func) (engine.Program, error) {
	program, err := e.Engine.Compile(m, funcs)
	if err != nil {
		return nil, err
	}
	e.server.must(e.server.walls.Seal())
	e.server.heap.rest(e.server.limits)
	e.server.send(&message{kind: kindCompiled})
	return program, nil
}

// sendable makes an error into a failure that the parent accepts.
func sendable(err error) *abi.Failure {
	if err == nil {
		return nil
	}
	f, ok := errors.AsType[*abi.Failure](err)
	if !ok {
		f = abi.Failf(abi.CodeTrap, "in its worker: %v", err)
	}
	if len(f.Message) > maxMessage {
		const more = "…"
		return abi.Failf(f.Code, "%s%s", strings.ToValidUTF8(f.Message[:maxMessage-len(more)], ""), more)
	}
	return f
}
