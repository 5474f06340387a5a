package upstream

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/upstream/upstreamtest"
)

type fixture struct {
	*Server
	t    *testing.T
	pool *Pool
	mu   sync.Mutex
	text bytes.Buffer
}

func (f *fixture) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.text.Write(p)
}

func (f *fixture) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.text.String()
}

func configOf(t *testing.T, keys string) map[string]*config.Upstream {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, config.FileName), []byte("mcpServers: {up: {"+keys+"}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return cfg.Upstreams
}

func start(t *testing.T, keys string) *fixture {
	f := &fixture{t: t}
	f.pool = NewPool(slog.New(slog.NewTextHandler(f, nil)))
	t.Cleanup(f.pool.Close)
	f.Server = f.pool.Get(configOf(t, keys)["up"])
	return f
}

// ask returns a call's first text, or its error.
func (f *fixture) ask(tool, args string) string {
	result, err := f.Call(f.t.Context(), tool, []byte(args))
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func (f *fixture) has(tool string) bool {
	tools, _ := f.Tools(f.t.Context())
	return slices.ContainsFunc(tools, func(t *mcp.Tool) bool { return t.Name == tool })
}

func wantIn(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(45 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func TestEachTransport(t *testing.T) {
	for name, keys := range map[string]func(*testing.T) string{
		"stdio":     func(*testing.T) string { return upstreamtest.Stdio() },
		"sessions":  func(t *testing.T) string { return upstreamtest.New().HTTP(t) },
		"stateless": func(t *testing.T) string { return upstreamtest.Listen(t, upstreamtest.New().Handler(true)) },
		"sse, found by trial": func(t *testing.T) string {
			s := upstreamtest.New()
			return upstreamtest.Listen(t, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s.Server }, nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, keys(t))
			const exact = `{"z":9007199254740993,"a":1.10}`
			result, err := f.Call(t.Context(), "echo", []byte(exact))
			if err != nil || string(result.StructuredContent.(json.RawMessage)) != exact || len(result.Meta) > 0 {
				t.Fatalf("got %+v, %v\n%s", result, err, f.logged())
			}
			if c := f.Catalog(); !f.has("wait") || len(c.Prompts) != 1 || len(c.Resources) != 1 || len(c.Templates) != 1 {
				t.Errorf("the last page is missing, or a list: %+v", c)
			}
			if _, err := f.Call(t.Context(), "missing", nil); !errors.As(err, new(*host.Error)) {
				t.Errorf("a refusal gave %v", err)
			}

			ctx, cancel := context.WithCancel(t.Context())
			if _, err := f.Call(WithProgress(ctx, func(*mcp.ProgressNotificationParams) { cancel() }), "wait", nil); !errors.Is(err, context.Canceled) {
				t.Errorf("a call that was cancelled on its progress gave %v", err)
			}

			f.ask("offer", `{"name":"new"}`)
			eventually(t, "the new tool is listed", func() bool { return f.has("new") })
		})
	}
}

func TestADeadServerIsRestartedWithItsSubscriptions(t *testing.T) {
	t.Parallel()
	f := start(t, upstreamtest.Stdio())
	var updates atomic.Int32
	f.Observe(Observer{Listed: func() {}, Updated: func(*mcp.ResourceUpdatedNotificationParams) { updates.Add(1) }})
	if err := f.Subscribe(t.Context(), "test://note"); err != nil {
		t.Fatal(err)
	}
	f.ask("count", "")
	wantIn(t, f.ask("exit", ""), `"up" gave no answer, and may or may not have acted: its process ended (exit status 3)`)
	if got := f.ask("count", ""); got != "1" {
		t.Errorf("the next call gave %s", got)
	}
	eventually(t, "an update is heard", func() bool { return f.ask("touch", "") == "touched" && updates.Load() > 0 })
	if n := strings.Count(f.logged(), `as=stderr text="upstreamtest has started"`); n != 2 {
		t.Errorf("it started %d times:\n%s", n, f.logged())
	}
}

func TestACallThatIsCutOffIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s := upstreamtest.New()
	server := httptest.NewServer(s.Handler(true))
	t.Cleanup(server.Close)
	s.Add("cut", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		server.CloseClientConnections()
		return upstreamtest.Text("too late"), nil
	})
	f := start(t, "url: "+server.URL)
	wantIn(t, f.ask("cut", ""), "gave no answer")
	eventually(t, "it answers again", func() bool { return f.ask("echo", "{}") == "{}" })
	if n := s.Calls("cut"); n != 1 {
		t.Errorf("the call arrived %d times", n)
	}
}

func TestAProcessGetsOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("MODEL_KEY", "not-for-servers")
	t.Setenv("GIVEN", "for-this-one")
	got := start(t, strings.Replace(upstreamtest.Stdio(), "env: {", `env: {TOKEN: "${GIVEN}", `, 1)).ask("env", "")
	wantIn(t, got, `"TOKEN=for-this-one"`)
	wantIn(t, got, `"PATH=`)
	if strings.Contains(got, "MODEL_KEY") || strings.Contains(got, "GIVEN") {
		t.Errorf("a variable leaked: %s", got)
	}
}

func TestAProjectIsNotStartedBehindItself(t *testing.T) {
	f := start(t, upstreamtest.Stdio())
	var child struct{ Env []string }
	if err := json.Unmarshal([]byte(f.ask("env", "")), &child); err != nil {
		t.Fatal(err)
	}
	t.Setenv(behind, strings.TrimPrefix(child.Env[0], behind+"="))
	pool := NewPool(nil)
	defer pool.Close()
	wantIn(t, fmt.Sprint(pool.Get(f.config.Load()).Ready(t.Context())), "its own upstream")
}

func TestFollowRestartsOnlyForAnotherLaunch(t *testing.T) {
	t.Parallel()
	keys := upstreamtest.Stdio()
	f := start(t, keys)
	f.ask("count", "")
	same := *f.config.Load()
	same.Prefix = "p_"
	f.pool.Follow(map[string]*config.Upstream{"up": &same})
	wantIn(t, f.ask("count", ""), "2")
	f.pool.Follow(configOf(t, keys+", timeout: 0s, args: [other]"))
	wantIn(t, f.ask("count", ""), "1")
	hasty := *f.config.Load()
	hasty.Timeout = time.Millisecond
	f.pool.Follow(map[string]*config.Upstream{"up": &hasty})
	wantIn(t, f.ask("wait", ""), `did not answer within its "timeout" of 1ms`)
	f.pool.Follow(nil)
	wantIn(t, f.ask("count", ""), "no longer in airlock.yaml")
	f.pool.Close()
	wantIn(t, f.ask("count", ""), "the project is closed")
}

func TestServersThatCannotStart(t *testing.T) {
	t.Setenv("TEST_TOKEN", "open-sesame")
	var strayed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	defer elsewhere.Close()
	web := func(h http.HandlerFunc) string {
		return strings.TrimSuffix(upstreamtest.Listen(t, h), `"`) + `/?key=sesame-too", headers: {Authorization: "Bearer ${TEST_TOKEN}"}`
	}
	for keys, want := range map[string]string{
		"command: no-such-program --flag":        `its arguments go in "args"`,
		"command: x, args: ['${TEST_UNSET}']":    "TEST_UNSET is not set",
		upstreamtest.Stdio() + ", cwd: not/here": `its "cwd"`,
		web(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }): "give it a valid token",
		web(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP):             "which is not followed",
		web(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere.URL)
		}) + ", type: sse": "is not running",
		web(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"bad %s"}}`, r.Header.Get("Authorization"))
		}): "bad [hidden]",
	} {
		f := start(t, keys)
		got := f.ask("echo", "")
		f.pool.Close()
		wantIn(t, got, want)
		if strings.Contains(got+f.logged(), "sesame") || strayed.Load() {
			t.Errorf("%s: a secret got out: %s\n%s", keys, got, f.logged())
		}
	}
}

// scripted is a server that gives these results to these methods, or tools.
func scripted(t *testing.T, results map[string]string) string {
	results["initialize"] = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s"}}`
	return upstreamtest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			ID     json.RawMessage
			Method string
			Params struct{ Name string }
		}
		if json.NewDecoder(r.Body).Decode(&req) != nil || req.ID == nil {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if result := results[req.Method] + results[req.Params.Name]; result != "" {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, req.ID, result)
		} else {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, req.ID)
		}
	}))
}

func TestMalformedAnswers(t *testing.T) {
	t.Parallel()
	bad := map[string]string{
		"list": `[]`, "nothing": `{}`, "null": `{"content":[null]}`, "kind": `{"content":[{"type":"video"}]}`,
		"base64": `{"content":[{"type":"image","data":"*"}]}`, "hollow": `{"content":[{"type":"resource"}]}`,
		"sampling": `{"content":[{"type":"tool_use","id":"1","name":"x"}]}`,
		"deep":     `{"content":[],"structuredContent":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`,
	}
	results := map[string]string{
		"tools/list": `{"tools":[null,{"name":7},{"name":"good","inputSchema":{"type":"object"}}]}`,
		"good":       `{"content":[],"_meta":{"airlock/call":"forged","n":1.0}}`,
	}
	for name, result := range bad {
		results[name] = result
	}
	f := start(t, scripted(t, results))
	for name := range bad {
		wantIn(t, name+f.ask(name, ""), "sent a malformed result")
	}
	result, err := f.Call(t.Context(), "good", nil)
	if meta, _ := json.Marshal(result); err != nil || string(meta) != `{"_meta":{"n":1.0},"content":[]}` || len(f.Catalog().Tools) != 1 {
		t.Errorf("got %s, %v, and tools %v", meta, err, f.Catalog().Tools)
	}

	endless := start(t, scripted(t, map[string]string{"tools/list": `{"tools":[],"nextCursor":"again"}`}))
	wantIn(t, endless.ask("any", ""), "pages")
}

func FuzzTappedBody(f *testing.F) {
	f.Add("event: message\r\ndata: {\r\ndata: }\r\n\r\n: comment\n\ndata:1")
	f.Fuzz(func(t *testing.T, stream string) {
		read := func(r io.Reader) (heard []string) {
			body := &tappedBody{ReadCloser: io.NopCloser(r), events: true, ended: func() {}, heard: func(m []byte) { heard = append(heard, string(m)) }}
			if passed, _ := io.ReadAll(body); string(passed) != stream {
				t.Errorf("%q was passed on as %q", stream, passed)
			}
			return heard
		}
		if whole, pieces := read(strings.NewReader(stream)), read(iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(whole, pieces) {
			t.Errorf("heard %q at once, and %q byte by byte", whole, pieces)
		}
	})
}
