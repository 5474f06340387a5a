package conformance

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

// trial is a way to drive one of extism/go-sdk's prebuilt plugins.
type trial struct {
	config   map[string]string
	vars     map[string][]byte
	writable bool // /mnt, which holds test.txt, is otherwise read-only
	timeout  time.Duration
	calls    []trialCall
}

// trialCall says what the stock host gives, so that two hosts that both do
// nothing do not pass for alike. $SERVER in the input is a loopback server.
type trialCall struct {
	export, input string
	shows         string    // part of the output, log or error
	fails         host.Code // as Airlock names it
}

func justOnce(export, input, shows string) []trial {
	return []trial{{calls: []trialCall{{export: export, input: input, shows: shows}}}}
}

func exitTrial(code, status string) trial {
	return trial{config: map[string]string{"code": code}, calls: []trialCall{{"_start", "", status, host.CodePluginError}}}
}

var fsTrials = []trial{{writable: true, calls: []trialCall{{"run_test", "", "hello world!", ""}}}}

var prebuiltTrials = map[string][]trial{
	"alloc.wasm": justOnce("run_test", "", ""),
	"config.wasm": append(justOnce("run_test", "", "<unset by host>"),
		trial{config: map[string]string{"thing": "hello"}, calls: []trialCall{{"run_test", "", `{"config": "hello"}`, ""}}}),
	"count_vowels.wasm": {
		{calls: []trialCall{{"count_vowels", "aaa", `"total":3`, ""}, {"count_vowels", "", `"count":0`, ""}, {"count_vowels", "bbba", `"total":4`, ""}}},
		{config: map[string]string{"vowels": "y"}, calls: []trialCall{{"count_vowels", "yay", `"count":2`, ""}}},
	},
	"count_vowels_std.wasm": {{calls: []trialCall{{"_start", "hello world", "3", ""}, {"_start", "aa", "2", ""}}}},
	"exit.wasm": {
		exitTrial("500", "500"), exitTrial("-1", "closed"), exitTrial("abc", "(1)"),
		{config: map[string]string{"code": "0"}, calls: []trialCall{{export: "_start"}}},
		{calls: []trialCall{{"_start", "", "(2)", host.CodePluginError}}},
	},
	"fail.wasm":          {{calls: []trialCall{{"run_test", "", "Some error message", host.CodePluginError}}}},
	"fs.wasm":            fsTrials,
	"fs_std.wasm":        fsTrials,
	"hello.wasm":         justOnce("run_test", "", "Hello, world!"),
	"hello_haskell.wasm": {{config: map[string]string{"greeting": "Howdy"}, calls: []trialCall{{"testing", "John", "Howdy, John", ""}}}},
	"host.wasm":          justOnce("run_test", "", "42 x 2 = 84"),
	"host_memory.wasm":   justOnce("run_test", "Frodo", "HELLO FRODO!"),
	"host_multiple.wasm": {{calls: []trialCall{{"say_green", "John", "green:", ""}, {"say_purple", "Jane", "purple:", ""}}}},
	"http_headers.wasm":  justOnce("http_get", `{"url": "$SERVER"}`, `"x-word":"hi"`), // it has no URL of its own
	"input_offset.wasm":  justOnce("input_offset_length", "hello world", "\x0b"),
	"lib.wasm":           justOnce("_start", "", ""), // its other export takes parameters, for main.wasm
	"log.wasm":           justOnce("run_test", "", "this is a trace log"),
	"main.wasm":          justOnce("run_test", "benjamin", "Hello, BENJAMIN"),
	"noop.wasm":          justOnce("run_test", "", ""),
	"println.wasm":       justOnce("run_test", "", "stdout"),
	"read_write.wasm": {
		{config: map[string]string{"path": "/mnt/test.txt"}, calls: []trialCall{
			{"try_read", "", "hello world!", ""}, {"try_write", "changed", "Failed to write file", host.CodeDenied}}},
		{config: map[string]string{"path": "/mnt/test.txt"}, writable: true, calls: []trialCall{
			{"try_write", "changed", "", ""}, {"try_read", "", "changed", ""}}},
		{config: map[string]string{"path": "/mnt/absent"}, calls: []trialCall{{"try_read", "", "No such file", host.CodePluginError}}},
	},
	"replace.wasm": {{calls: []trialCall{{"run_test", "", "", ""}, {"run_test", strings.Repeat("a test ", 5000), "a wasm a wasm", ""}}}},
	"sleep.wasm": {
		{config: map[string]string{"duration": "0"}, calls: []trialCall{{"run_test", "", "slept for 0 seconds", ""}}},
		{config: map[string]string{"duration": "60"}, timeout: 500 * time.Millisecond, calls: []trialCall{{"run_test", "", "deadline", host.CodeTimeout}}},
	},
	"std_command.wasm": justOnce("_start", "ben", "hello ben"),
	"var.wasm":         {{vars: map[string][]byte{"a": {10, 0, 0, 0}}, calls: []trialCall{{export: "run_test"}, {export: "run_test"}}}},
}

// prebuiltExceptions are not compared. Each is loaded and never called, and
// loading must end as stated.
var prebuiltExceptions = map[string]struct{ reason, failure string }{
	"http.wasm": {reason: "it calls a public address"},
	"nested.c.instr.wasm": {"it imports the tracing hooks of the Observe SDK, whose i32 values a host.Func cannot take",
		`invalid_module: invalid module: it imports "instrument_enter" from "dylibso_observe", which the host does not provide`},
}

func textFunc(module, name string, do func(string) string) host.Func {
	return host.Func{Module: module, Name: name, Do: func(_ context.Context, s string) (string, error) { return do(s), nil }}
}

var prebuiltFuncs = []host.Func{
	{Name: "mult", Do: func(_ context.Context, a, b int64) (int64, error) { return a * b, nil }},
	textFunc("host", "to_upper", strings.ToUpper),
	textFunc("lib", "capitalize", strings.ToUpper), // in place of lib.wasm: Airlock links no modules
	textFunc("", "hostGreenMessage", func(s string) string { return "green:" + s }),
	textFunc("", "hostPurpleMessage", func(s string) string { return "purple:" + s }),
}

// loggedHandle is how host_memory.wasm logs a handle, whose number each host chooses.
var loggedHandle = regexp.MustCompile(`offset: \d+`)

// run makes the calls on one host. It returns how each ended, and the vars and
// files that they left.
func (tr trial) run(t *testing.T, server *httptest.Server, load func(host.Spec) caller) (endings []ending, left string) {
	dir, state := t.TempDir(), host.NewMemoryState()
	fillFolder(t, dir, map[string]string{"test.txt": "hello world!"})
	if err := state.Save(t.Context(), maps.Clone(tr.vars)); err != nil {
		t.Fatal(err)
	}
	grants := host.Grants{HTTP: []string{server.Listener.Addr().String()}, State: state, Funcs: prebuiltFuncs}
	if mount := map[string]string{"/mnt": dir}; tr.writable {
		grants.Write = mount
	} else {
		grants.Read = mount
	}
	call := load(host.Spec{Config: tr.config, Grants: grants, Limits: host.Limits{Timeout: tr.timeout}})
	for _, c := range tr.calls {
		e := call(c.export, strings.ReplaceAll(c.input, "$SERVER", server.URL))
		for i, line := range e.log {
			e.log[i] = loggedHandle.ReplaceAllString(line, "a handle")
		}
		endings = append(endings, e)
	}
	return endings, fmt.Sprintf("vars %q\n%s", orPanic(state.Load(t.Context())), contentsOf(t, dir))
}

func (tr trial) compare(t *testing.T, module []byte, server *httptest.Server) {
	stock, stockLeft := tr.run(t, server, func(spec host.Spec) caller { return stockCaller(t, module, spec) })
	for i, c := range tr.calls {
		if e := stock[i]; (e.err != nil) != (c.fails != "") || !strings.Contains(fmt.Sprint(e.output, e.log, e.err), c.shows) {
			t.Errorf("on the stock host %s gave %.200q, the log %q and the error %v; want %q among them", c.export, e.output, e.log, e.err, c.shows)
		}
	}
	eachMode(t, func(t *testing.T, m mode) {
		got, left := tr.run(t, server, func(spec host.Spec) caller { return m.caller(t, module, spec, nil) })
		for i, c := range tr.calls {
			reportFaults(t, expectation{stock[i].output, string(c.fails), stock[i].log}.missed(got[i], false))
			if own := c.fails == host.CodePluginError && c.export != "_start"; own && got[i].failure() != "plugin_error: "+fmt.Sprint(stock[i].err) {
				t.Errorf("%s failed with %q, and on the stock host with %q", c.export, got[i].failure(), stock[i].err)
			}
		}
		wantSameLines(t, "what the calls left", left, stockLeft)
	})
}

// prebuiltPlugins reads the plugins that come with extism/go-sdk, by name.
func prebuiltPlugins(t *testing.T) map[string][]byte {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output()
	if err != nil {
		t.Fatalf("finding extism/go-sdk: %v", err)
	}
	modules := map[string][]byte{}
	for _, path := range orPanic(filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "wasm", "*.wasm"))) {
		modules[filepath.Base(path)] = orPanic(os.ReadFile(path))
	}
	return modules
}

func TestExtismParity(t *testing.T) {
	modules := prebuiltPlugins(t)
	names := slices.Sorted(maps.Keys(modules))
	listed := slices.AppendSeq(slices.Collect(maps.Keys(prebuiltTrials)), maps.Keys(prebuiltExceptions))
	if slices.Sort(listed); !slices.Equal(names, listed) {
		t.Fatalf("each plugin needs trials or an exception:\n found %v\nlisted %v", names, listed)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), http.Header{"X-Word": {"hi"}, "Date": nil})
		fmt.Fprint(w, "hello")
	}))
	defer server.Close()

	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for _, tr := range prebuiltTrials[name] {
				tr.compare(t, modules[name], server)
			}
			if exception, ok := prebuiltExceptions[name]; ok {
				t.Log("not compared:", exception.reason)
				eachMode(t, func(t *testing.T, m mode) {
					_, err := m.tryLoad(t, modules[name], host.Spec{})
					reportFaults(t, expectation{failure: exception.failure}.missed(ending{err: err}, false))
				})
			}
		})
	}
}
