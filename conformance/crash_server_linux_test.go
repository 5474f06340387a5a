package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// What the tests of crashes, full disks and long runs share.

// The arguments of a dotting tool.
const (
	justAnswer = `{"n":0}`
	countCall  = `{"count":1}`
)

// dotting is a tool that answers a word of three letters. Given countCall, it also
// counts the call in its state, and adds a dot for each so far.
func dotting(t testing.TB, word string) string {
	return string(plugin(t, `
	  (import "extism:host/env" "var_get" (func $var_get (param i64) (result i64)))
	  (import "extism:host/env" "var_set" (func $var_set (param i64 i64)))
	  (import "extism:host/env" "length" (func $length (param i64) (result i64)))`, `
	  (data (i32.const 0) "n\"`+word+`")
	  (func $key (result i64) (call $block (i32.const 0) (i32.const 1)))
	  (func (export "invoke") (local $n i32)
	    (if (i32.eq (call $input (i64.const 2)) (i32.const 99)) (then
	      (local.set $n (i32.add (i32.wrap_i64 (call $length (call $var_get (call $key)))) (i32.const 1)))
	      (memory.fill (i32.const 5) (i32.const 46) (local.get $n))
	      (call $var_set (call $key) (call $block (i32.const 5) (local.get $n)))))
	    (i32.store8 offset=5 (local.get $n) (i32.const 34))
	    (call $emit (i32.const 1) (i32.add (local.get $n) (i32.const 5))))`))
}

// preferring is a scorer that gives 1 for a word of three letters, and 0 for any other.
// It loads in a fraction of the time of the built-in ones.
func preferring(t testing.TB, word string) string {
	return string(plugin(t, `(import "extism:host/env" "input_length" (func $size (result i64)))`, `
	  (data (i32.const 0) "\"`+word+`{\"score\":0}")
	  (func (export "score") (local $at i64) (local $last i32)
	    (loop $next
	      (local.set $last (i32.or (i32.shr_u (local.get $last) (i32.const 8)) (i32.shl (call $input (local.get $at)) (i32.const 24))))
	      (if (i32.eq (local.get $last) (i32.load (i32.const 0))) (then (i32.store8 (i32.const 13) (i32.const 49))))
	      (br_if $next (i64.lt_u (local.tee $at (i64.add (local.get $at) (i64.const 1))) (call $size))))
	    (call $emit (i32.const 4) (i32.const 11)))`))
}

// enoughCases is a corpus on which a better tool can pass the gate.
func enoughCases() string {
	var corpus strings.Builder
	for n := range 24 {
		fmt.Fprintf(&corpus, `{"input": {"n": %d}, "split": %q}`+"\n", n, []string{"dev", "hidden"}[n%2])
	}
	return corpus.String()
}

// A patron is a client of a server over HTTP.
type patron struct {
	origin  string
	http    *http.Client
	session *mcp.ClientSession
}

// announcedOrigin waits for a server to say where it listens.
func announcedOrigin(stdout io.Reader) (string, error) {
	var announced struct{ URL string }
	err := json.NewDecoder(stdout).Decode(&announced)
	return strings.TrimSuffix(announced.URL, "/mcp"), err
}

func newPatron(ctx context.Context, origin, protocol string) (c patron, err error) {
	c = patron{origin: origin, http: &http.Client{Transport: new(http.Transport)}}
	c.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: origin + "/mcp", HTTPClient: c.http, MaxRetries: -1}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	return c, err
}

func (c patron) leave() {
	c.session.Close()
	c.http.CloseIdleConnections()
}

// call returns a tool's answer, and the ID of the call.
func (c patron) call(ctx context.Context, tool, arguments string) (answer, id string, err error) {
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "", "", err
	}
	answer = result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", "", errors.New(answer)
	}
	id, _ = result.Meta["airlock/call_id"].(string)
	return answer, id, nil
}

// feedback succeeds only if the server acknowledges it.
func (c patron) feedback(ctx context.Context, id, fields string) error {
	_, _, err := c.call(ctx, "feedback", fmt.Sprintf(`{"call_id": %q, %s}`, id, fields))
	return err
}

// A daemon is a server that runs until it is stopped, or the test ends.
type daemon struct {
	patron
	t    *testing.T
	pid  int
	stop func()

	mu  sync.Mutex
	log strings.Builder
}

func (p project) serveOverHTTP() *exec.Cmd { return p.command("serve", "--http", "127.0.0.1:0") }

func startDaemon(t *testing.T, cmd *exec.Cmd) *daemon {
	t.Helper()
	d := &daemon{t: t}
	cmd.Stderr = writerFunc(func(text string) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.log.WriteString(text)
	})
	stdout, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	d.pid, d.stop = cmd.Process.Pid, sync.OnceFunc(func() {
		if d.session != nil {
			d.leave()
		}
		_, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() // it may have ended by itself
	})
	t.Cleanup(d.stop)
	origin, err := announcedOrigin(stdout)
	if err == nil {
		d.patron, err = newPatron(t.Context(), origin, statelessProtocol)
	}
	if err != nil {
		d.stop()
		t.Fatalf("the server did not start: %v\n%s", err, d.logged())
	}
	return d
}

func (d *daemon) logged() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.log.String()
}

// wantAnswer returns the ID of the call.
func (d *daemon) wantAnswer(tool, arguments, want string) string {
	d.t.Helper()
	got, id, err := d.call(d.t.Context(), tool, arguments)
	if got != want {
		d.t.Fatalf("%s answered %q (%v), want %q\n%s", tool, got, err, want, d.logged())
	}
	return id
}

func (d *daemon) awaitAnswer(want string) {
	d.t.Helper()
	eventually(d.t, "t answered "+want, func() bool {
		got, _, _ := d.call(d.t.Context(), "t", justAnswer)
		return got == want
	})
}

// soundStates checks that the log verifies, and that the tool has one live version. It
// returns the state of each of its versions.
func (p project) soundStates(tool string) map[string]string {
	p.Helper()
	var verified struct {
		OK       bool
		Problems []string
	}
	if p.decode(&verified, "log", "--verify"); !verified.OK {
		p.Fatalf("the log does not verify: %q", verified.Problems)
	}
	var log struct {
		Entries []struct{ Version, To string }
	}
	p.decode(&log, "log", tool)
	states, live := map[string]string{}, 0
	for _, e := range log.Entries {
		if e.To != "" {
			states[e.Version] = e.To
		}
	}
	for _, state := range states {
		if state == "live" {
			live++
		}
	}
	if live != 1 {
		p.Fatalf("%d versions are live: %v", live, states)
	}
	return states
}

// withFeedback returns the IDs of the recorded calls that have some.
func (p project) withFeedback() map[string]bool {
	p.Helper()
	var recorded struct {
		Calls []struct {
			ID       string
			Feedback []json.RawMessage
		}
	}
	p.decode(&recorded, "calls", "--limit", "1000")
	ids := map[string]bool{}
	for _, c := range recorded.Calls {
		ids[c.ID] = len(c.Feedback) > 0
	}
	return ids
}

// textsIn returns what the files that match a pattern hold, in the order of their names.
func (p project) textsIn(pattern string) (texts []string) {
	paths, _ := filepath.Glob(filepath.Join(p.dir, pattern))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		texts = append(texts, string(text))
	}
	return texts
}
