package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/airlock/airlock/host"
)

const scripts = "testdata/javascript/"

// scriptPlugin builds a JavaScript or TypeScript file or folder.
func scriptPlugin(t testing.TB, source string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.wasm")
	if out, err := airlock(t, "build", source, "-o", path).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", source, err, out)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// folderOf writes files, given as path and text in turn, to a new folder.
func folderOf(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		writeFile(t, filepath.Join(dir, file[0]), file[1])
	}
	return dir
}

func logsOf(trace []host.Event) (lines []string) {
	for _, e := range trace {
		if e.Kind == "log" {
			lines = append(lines, e.Detail)
		}
	}
	return lines
}

// runInNode gives what a script logs in Node, and then the lines that it returns.
func runInNode(t *testing.T, source string) []string {
	t.Helper()
	const driver = `globalThis.crypto ??= require("crypto").webcrypto; script.default().then(lines => console.log(lines.join("\n")))`
	built := esbuild.Build(esbuild.BuildOptions{EntryPoints: []string{source}, Bundle: true, GlobalName: "script", Footer: map[string]string{"js": driver}})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors[0].Text)
	}
	cmd := exec.Command("node", filepath.Join(folderOf(t, "script.cjs", string(built.OutputFiles[0].Contents)), "script.cjs"))
	cmd.Env, cmd.Stderr = append(os.Environ(), "FORCE_COLOR=0"), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("this test needs Node.js 18 or later: %v", err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
}

func TestJavaScriptAgreesWithNode(t *testing.T) {
	module, want := scriptPlugin(t, scripts+"web.ts"), runInNode(t, scripts+"web.ts")
	eachMode(t, func(t *testing.T, m mode) {
		result := invoke(t, m.load(t, module, host.Spec{}), "{}", nil)
		var returned []string
		if err := json.Unmarshal(result.Output, &returned); err != nil {
			t.Fatal(err)
		}
		got := append(logsOf(result.Trace), returned...)
		if len(got) != len(want) || len(returned) == 0 {
			t.Fatalf("got %d lines, and Node %d:\n%s", len(got), len(want), strings.Join(got, "\n"))
		}
		for i := range got {
			if got[i] != want[i] {
				t.Errorf("\n got %s\nNode %s", got[i], want[i])
			}
		}
	})
}

func TestJavaScriptIsGrantedNothingByDefault(t *testing.T) {
	module, server := scriptPlugin(t, scripts+"reach.ts"), newEchoServer(t, httptest.NewServer)
	dir := folderOf(t, "a", "the host's own")
	file := filepath.ToSlash(filepath.Join(dir, "a"))
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{})
		for _, action := range []string{
			"read " + file, "stat " + file, "list " + dir, "write " + file + " x", "append " + file + " 1", "mkdir " + file + "2",
			"remove " + file, "rename " + file + " /b", "get k", "set k 1", "delete k", "GET " + server.URL, "POST " + server.URL,
		} {
			result := wantResults(t, p, nil, "denied", action)
			if !slices.ContainsFunc(result.Trace, func(e host.Event) bool { return e.Denied }) {
				t.Errorf("%s: the trace has no denial: %+v", action, result.Trace)
			}
		}
		_, err := p.Call(t.Context(), "invoke", []byte(actions("must "+server.URL)), nil)
		if codeOf(err) != host.CodeDenied || !strings.Contains(err.Error(), "add "+server.address()+" to Grants.HTTP") {
			t.Errorf("a denial that is not caught: got %v", err)
		}
	})
	if text, _ := os.ReadFile(file); string(text) != "the host's own" || server.posts.Load() != 0 {
		t.Errorf("the file holds %q; posts: %d", text, server.posts.Load())
	}
}

func TestJavaScriptConfigLogsAndState(t *testing.T) {
	module := scriptPlugin(t, scripts+"reach.ts")
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{Config: map[string]string{"k": "é"}, Grants: host.Grants{State: host.NewMemoryState()}})
		wantResults(t, p, nil, "é||TypeError", "config k", "config other", "config")

		got := wantResults(t, p, nil, "||", "log hello", "warn", `step parsed {"n":3}`).Trace
		want := []host.Event{
			{Kind: "log", Op: "info", Detail: "hello { n: 1 }"},
			{Kind: "log", Op: "warn", Detail: "{ url: http://a.test/, headers: Headers { 'a' => '1' }, self: [Circular] } [ Error: outer { [cause]: TypeError: inner } ]"},
			{Kind: "step", Target: "parsed", Detail: `{"n":3}`},
		}
		if !slices.Equal(got, want) {
			t.Errorf("trace:\n got %+v\nwant %+v", got, want)
		}

		wantResults(t, p, nil, "|||TypeError", "get a", `set a {"b":["é"]}`, "set zero 0", "set nothing")
		wantResults(t, p, &host.CallOptions{DryRun: true}, "|", "delete zero", "get zero")
		wantResults(t, p, nil, `{"b":["é"]}|0|`, "get a", "get zero", "delete a")
		wantResults(t, p, nil, "", "get a")
	})
}

func TestJavaScriptFiles(t *testing.T) {
	module := scriptPlugin(t, scripts+"reach.ts")
	in := folderOf(t, "bom", "\ufeffé", "le", "\xff\xfe\xe9\x00", "be", "\xfe\xff\x00\xe9", "latin", "\xe9", "sub/empty", "")
	modified := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	if err := os.Chtimes(filepath.Join(in, "bom"), modified, modified); err != nil {
		t.Fatal(err)
	}
	eachMode(t, func(t *testing.T, m mode) {
		out := t.TempDir()
		p := m.load(t, module, host.Spec{Grants: host.Grants{Read: map[string]string{"/in": in}, Write: map[string]string{"/out": out}}})
		wantResults(t, p, nil, "é|é|é|\ufffd||233", "read /in/bom", "read /in/le", "read /in/be", "read /in/latin", "read /in/sub/empty", "bytes /in/latin")
		wantResults(t, p, nil, "be,bom,latin,le,sub/|5 2020-01-02T03:04:05.000Z|folder", "list /in", "stat /in/bom", "stat /in/sub")
		wantResults(t, p, nil, "ENOENT|EISDIR|denied|denied|TypeError", "read /in/none", "read /in/sub", "write /in/a x", "read /in/../etc", "read")
		wantResults(t, p, nil, "||||EEXIST|ENOTEMPTY", "mkdir /out/d", "write /out/d/a long", "write /out/d/a é", "append /out/d/a 33", "mkdir /out/d", "remove /out/d")
		wantResults(t, p, nil, "||b", "rename /out/d/a /out/b", "remove /out/d", "list /out")
		if text, err := os.ReadFile(filepath.Join(out, "b")); string(text) != "é!" {
			t.Errorf("the file holds %q: %v", text, err)
		}
		wantResults(t, p, nil, "|", "remove /out/b", "list /out")
	})
}

func TestJavaScriptFetch(t *testing.T) {
	module, other := scriptPlugin(t, scripts+"reach.ts"), newEchoServer(t, httptest.NewServer)
	site := http.NewServeMux()
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header()["X-Reply"] = []string{"a", "b"}
		fmt.Fprint(w, strings.Join([]string{r.Method, r.URL.RawQuery, r.Header.Get("Authorization"), r.Header.Get("X-Note"), r.Header.Get("Content-Type"), string(body)}, ","))
	})
	site.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) })
	site.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	site.Handle("/near", http.RedirectHandler("/slow", http.StatusFound))
	site.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	server := httptest.NewServer(site)
	defer server.Close()
	address, url := server.Listener.Addr().String(), server.URL

	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{Limits: host.Limits{Requests: 5}, Grants: host.Grants{
			HTTP: []string{address}, Secrets: []host.Secret{{Host: address, Prefix: "Bearer ", Value: "tok-4f9a1c77e2"}},
		}})
		wantResults(t, p, nil, "200 true a, b GET,q=%C3%A9,Bearer [secret],,,", "GET "+url+"/echo?q=é#fragment")
		wantResults(t, p, nil, "200 true a, b POST,,Bearer [secret],é,text/plain;charset=UTF-8,😀", "POST "+url+"/echo 😀")
		wantResults(t, p, nil, "404 false null 404 page not found\n|200 true null ", "GET "+url+"/none", "GET "+url+"/near")
		wantResults(t, p, nil, "plugin_error|denied|TypeError", "GET "+url+"/broken", "POST "+url+"/away", "GET /relative")
		wantResults(t, p, nil, "TimeoutError|200 true null |AbortError", "hurry "+url+"/slow 1", "hurry "+url+"/slow 60000", "aborted "+other.URL)
		if _, err := p.Call(t.Context(), "invoke", []byte(actions(slices.Repeat([]string{"GET " + url}, 6)...)), nil); codeOf(err) != host.CodeBudget {
			t.Errorf("past the quota: got %v", err)
		}
	})
	if other.posts.Load() != 0 {
		t.Error("a request got through to a host that was not granted")
	}
}

func TestJavaScriptScorersAndCritics(t *testing.T) {
	scorer, critic := scriptPlugin(t, scripts+"scorer.ts"), scriptPlugin(t, scripts+"critic.ts")
	eachMode(t, func(t *testing.T, m mode) {
		plugins := map[string]*host.Plugin{"score": m.load(t, scorer, host.Spec{}), "critique": m.load(t, critic, host.Spec{})}
		for _, c := range []struct{ export, input, want string }{
			{"score", `{"output": 1, "expected": 1, "config": {"form": "boolean"}}`, `true`},
			{"score", `{"input": {"of": 4}, "output": 1, "config": {"form": "number"}}`, `0.25`},
			{"score", `{"config": {}, "trace": [{"kind": "log"}]}`, `{"score":0.5,"pass":true,"reason":"expected undefined","metrics":{"events":1}}`},
			{
				"critique", `{"output": {"a": "x", "b": "Y"}, "schema": {"required": ["a", "c"]}}`,
				`{"missing":["c"],"wrong":[{"path":"a","reason":"lower case"}],"corrected":{"a":"X","b":"Y"},"confidence":1}`,
			},
		} {
			if result, err := plugins[c.export].Call(t.Context(), c.export, []byte(c.input), nil); err != nil || string(result.Output) != c.want {
				t.Errorf("%s: got %s, %v; want %s", c.input, result.Output, err, c.want)
			}
		}
	})
}

func TestJavaScriptErrorsNameTheAuthorsLine(t *testing.T) {
	module := scriptPlugin(t, folderOf(t,
		"lib/check.ts", "interface Gone {\n  inTheBundle: true\n}\nexport function check(): never {\n  throw new RangeError('too far')\n}\n",
		"index.ts", `import { check } from "./lib/check"
			export default async ({ way }: { way: string }, host: any) => {
			  if (way === "import") check()
			  if (way === "prelude") new URL("nowhere")
			  if (way === "host") host.files.read("/in/none")
			  await new Promise((resolve) => setTimeout(resolve, 1))
			  if (way === "late") host.no.such
			  if (way === "timer") await new Promise(() => setTimeout(check))
			  console.error(new Error("noted"))
			  return null
			}`))
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, module, host.Spec{Grants: host.Grants{Read: map[string]string{"/in": t.TempDir()}}})
		for way, wants := range map[string][]string{
			"import":  {"RangeError: too far", "check (lib/check.ts:5)", "index.ts:3"},
			"prelude": {`Invalid URL: "nowhere"`, "index.ts:4"},
			"host":    {"/in/none", "ENOENT", "index.ts:5"},
			"late":    {"TypeError", "index.ts:7"},
			"timer":   {"too far", "lib/check.ts:5"},
		} {
			_, err := p.Call(t.Context(), "invoke", fmt.Appendf(nil, `{"way": %q}`, way), nil)
			for _, want := range wants {
				if codeOf(err) != host.CodePluginError || !strings.Contains(err.Error(), want) {
					t.Errorf("%s: got %v, want %q in it", way, err, want)
				}
			}
		}
		if logs := strings.Join(logsOf(invoke(t, p, "{}", nil).Trace), "\n"); logs != "Error: noted\n    at index.ts:9" {
			t.Errorf("a logged error: got %q", logs)
		}
	})
}
