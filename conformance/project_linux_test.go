package conformance

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// project is a folder in which a test runs the command.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T, files map[string]string) project {
	p := project{t, t.TempDir()}
	for name, text := range files {
		writeFile(t, filepath.Join(p.dir, name), text)
	}
	return p
}

func (p project) command(args ...string) *exec.Cmd {
	return airlock(p, append([]string{"-C", p.dir, "--json"}, args...)...)
}

// reply holds the fields of any command's JSON that these tests look at.
type reply struct {
	ID, State     string
	Score         float64
	Cases, Errors int
	Reasons       []struct{ Message string }
	Origin        string
	Shadow        struct{ Calls, Disagreements int }
}

func (p project) run(args ...string) (r reply) {
	p.Helper()
	out, err := p.command(args...).Output()
	if json.Unmarshal(out, &r) != nil || r.State == "" && r.Cases == 0 {
		p.Fatalf("%v: %v\n%s", args, err, out)
	}
	return r
}

// serve connects a client to a server of the project.
func (p project) serve() (call func(arguments string) string, pid int) {
	cmd := p.command("serve")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { session.Close() })
	return func(arguments string) string {
		result, err := session.CallTool(p.Context(), &mcp.CallToolParams{Name: "t", Arguments: json.RawMessage(arguments)})
		if err != nil {
			return "no answer: " + err.Error()
		}
		return result.Content[0].(*mcp.TextContent).Text
	}, cmd.Process.Pid
}

// childrenOf lists a process's workers.
func childrenOf(pid int) (children []int) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		if after := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:])); len(after) > 1 && after[0] != "Z" && after[1] == strconv.Itoa(pid) {
			child, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			children = append(children, child)
		}
	}
	return children
}

func killWorkers(pid int) (killed int) {
	for _, child := range childrenOf(pid) {
		if syscall.Kill(child, syscall.SIGKILL) == nil {
			killed++
		}
	}
	return killed
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// answering is a tool that does some work, and then gives one answer.
func answering(t *testing.T, answer string) string {
	return string(plugin(t, "", `(data (i32.const 0) "\"`+answer+`\"") (func (export "invoke") (local $n i32)
	  (loop (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 2000000))))
	  (call $emit (i32.const 0) (i32.const 5)))`))
}

func TestKillingAWorkerLosesNothing(t *testing.T) {
	var corpus strings.Builder
	for n := range 400 {
		fmt.Fprintf(&corpus, `{"input": {"n": %d}, "expected": "new", "split": %q}`+"\n", n, []string{"dev", "hidden"}[n%2])
	}
	for _, engine := range []string{"wazero", "wasmtime"} {
		t.Run(engine, func(t *testing.T) {
			p := newProject(t, map[string]string{
				"airlock.yaml": "tools: {t: {source: old.wasm, engine: " + engine + ", corpus: cases.jsonl, scorers: [exact], promote: {shadow: {calls: 30}}}}",
				"cases.jsonl":  corpus.String(), "old.wasm": answering(t, "old"), "new.wasm": answering(t, "new"),
			})
			call, server := p.serve()
			callWhileKilling := func(want string) (killed int) {
				for n := range 40 {
					if n%10 == 5 {
						killed += killWorkers(server)
					}
					if got := call("{}"); got != want {
						t.Fatalf("the server answered %q, want %q", got, want)
					}
				}
				return killed
			}

			proposal, killed := p.command("propose", "t", "new.wasm", "--origin", "model"), 0
			proposal.Stderr = writerFunc(func(progress string) { // it has begun to run the candidate
				if strings.Contains(progress, "cases, candidate") {
					time.Sleep(100 * time.Millisecond)
					killed += killWorkers(proposal.Process.Pid)
				}
			})
			var r reply
			out, err := proposal.Output()
			if err != nil || json.Unmarshal(out, &r) != nil || r.State != "shadow" || killed < 2 || !strings.Contains(r.Reasons[0].Message, "to 1.000 (won 200, lost 0") {
				t.Fatalf("with %d workers killed: %v\n%s", killed, err, out)
			}

			eventually(t, "it left shadow, with its worker being killed", func() bool {
				callWhileKilling("old")
				return p.run("show", r.ID).State != "shadow"
			})
			if got := p.run("approve", r.ID); got.State != "live" {
				t.Fatalf("approving: %+v", got)
			}
			eventually(t, "the server swapped", func() bool { return call("{}") == "new" })
			if callWhileKilling("new") == 0 {
				t.Error("a model's code is live, but not in a worker")
			}
		})
	}
}

type writerFunc func(string)

func (f writerFunc) Write(data []byte) (int, error) {
	f(string(data))
	return len(data), nil
}

func TestTheOperatorsCodeLeavesItsWorkerOnceLive(t *testing.T) {
	p := newProject(t, map[string]string{
		"airlock.yaml": "tools: {t: {source: old.wasm, promote: {shadow: {calls: 0}}}}", "old.wasm": answering(t, "old"), "new.wasm": answering(t, "new"),
	})
	call, server := p.serve()
	id := p.run("propose", "t", "new.wasm").ID
	eventually(t, "the server loaded the candidate in a worker", func() bool { return len(childrenOf(server)) == 1 })
	p.run("approve", id)
	eventually(t, "the new version served with no worker", func() bool {
		got := call("{}")
		if got != "old" && got != "new" {
			t.Fatalf("the server answered %q", got)
		}
		return got == "new" && len(childrenOf(server)) == 0
	})
}

func TestOnlyAServedCallHasEffects(t *testing.T) {
	server, module := newEchoServer(t, httptest.NewServer), string(goPlugin(t, "reach"))
	t.Setenv("REACH_KEY", "tok-4f9a1c77e2")
	effects := actions("count n", "write /out/a.txt x", "POST "+server.URL)
	p := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(`tools: {t: {source: a.wasm, corpus: cases.jsonl, scorers: [exact], promote: {shadow: {calls: 20}},
      output_schema: {properties: {results: {maxItems: 3}}},
      allow: {state: true, write: {/out: out}, http: [%q], secrets: [{host: %[1]q, env: REACH_KEY}]}}}`, server.address()),
		"cases.jsonl": `{"split": "dev", "input": ` + effects + `, "expected": {"results": ["1", "", "200 {}"]}}`,
		"a.wasm":      module, "b.wasm": module + "\x00\x02\x01b", // the same, with a custom section
	})
	id := p.run("propose", "t", "b.wasm", "--equivalent").ID
	if got := p.run("eval", "t"); got.Score != 1 || server.posts.Load() != 0 {
		t.Fatalf("the evaluation scored %v, and sent %d posts", got.Score, server.posts.Load())
	}
	if _, err := os.Stat(filepath.Join(p.dir, "out")); err == nil {
		t.Error("the evaluation wrote to the disk")
	}

	// Two servers share the state, and each mirrors its calls to the candidate.
	var clients sync.WaitGroup
	first, _ := p.serve()
	second, _ := p.serve()
	for _, call := range []func(string) string{first, second, first, second} {
		clients.Go(func() {
			for range 10 {
				if got := resultsOf([]byte(call(effects))); !strings.HasSuffix(got, "||200 POST [secret] ") {
					t.Errorf("got %q", got)
				}
			}
		})
	}
	clients.Wait()
	eventually(t, "the candidate left shadow", func() bool { return p.run("show", id).State != "shadow" })
	if got := first(actions("count n", "count n", "count n", "count n")); !strings.HasPrefix(got, "invalid_result") {
		t.Errorf("got %q", got)
	}
	if got := resultsOf([]byte(second(actions("count n", "read /out/a.txt", "read /etc/airlock-none")))); got != "41|x|denied" || server.posts.Load() != 40 {
		t.Errorf("after 40 served calls: %q, and %d posts", got, server.posts.Load())
	}
}

func TestGrantsOfARunningServer(t *testing.T) {
	server, module := newEchoServer(t, httptest.NewServer), string(goPlugin(t, "reach"))
	t.Setenv("REACH_KEY", "tok-4f9a1c77e2")
	const file = "tools: {t: {source: a.wasm, promote: {shadow: {calls: 1}}, allow: {%s}}}"
	p := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(file, "read: {/data: data}"), "data/a": "given", "a.wasm": module, "b.wasm": module + "\x00\x02\x01b",
	})
	call, pid := p.serve()
	reads := func() string { return resultsOf([]byte(call(actions("read /data/a")))) }
	if got := reads(); got != "given" {
		t.Fatalf("got %q", got)
	}

	grants := fmt.Sprintf("state: true, http: [%q], secrets: [{host: %[1]q, env: REACH_KEY}]", server.address())
	writeFile(t, filepath.Join(p.dir, "airlock.yaml"), fmt.Sprintf(file, grants))
	eventually(t, "the grant was taken away", func() bool { return reads() == "denied" })

	// An equal rewrite must agree, though the served call went first and had effects.
	id := p.run("propose", "t", "b.wasm").ID
	eventually(t, "the server started the candidate's worker", func() bool { return len(childrenOf(pid)) == 1 })
	call(actions("count n", "POST "+server.URL))
	eventually(t, "the candidate left shadow", func() bool { return p.run("show", id).State != "shadow" })
	if got := p.run("show", id); got.State != "review" || got.Shadow.Calls != 1 || got.Shadow.Disagreements != 0 {
		t.Fatalf("after shadow: %+v", got)
	}

	t.Setenv("REACH_KEY", "") // the operator's shell need not have the server's secrets
	if approved, back := p.run("approve", id), p.run("rollback", "t"); approved.State != "live" || back.ID != "v1" {
		t.Errorf("approved %+v, rolled back to %+v", approved, back)
	}
}

func TestTheFirstVersionKeepsItsOrigin(t *testing.T) {
	p := newProject(t, map[string]string{"airlock.yaml": "tools: {t: {source: t.wasm}}", "t.wasm": answering(t, "old")})
	if got := p.run("show", p.run("propose", "t", "--origin", "agent").ID); got.Origin != "agent" {
		t.Errorf("got %+v", got)
	}
}
