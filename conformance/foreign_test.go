package conformance

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/conformance/registrytest"
)

// workshop is a folder that holds one of plugins/foreign, compiled, as plugin.wasm.
type workshop struct {
	*testing.T
	dir string
}

func compileC(t *testing.T, name string, flags ...string) workshop {
	t.Helper()
	clang := registrytest.Program(t, "clang")
	w := workshop{t, t.TempDir()}
	flags = append(flags, "--target=wasm32-wasi", "-o", filepath.Join(w.dir, "plugin.wasm"), filepath.Join("plugins", "foreign", name))
	if out, err := exec.Command(clang, flags...).CombinedOutput(); err != nil {
		t.Fatalf("clang: %v\n%s", err, out)
	}
	return w
}

func (w workshop) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		w.Fatal(err)
	}
}

// expect runs a command line of plain words, and requires its exit code and some of what it prints.
func (w workshop) expect(line string, code int, texts ...string) {
	w.Helper()
	cmd := airlock(w, append([]string{"-C", w.dir}, strings.Fields(line)...)...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		w.Fatalf("%s: exit %d, want %d\n%s", line, got, code, out)
	}
	for _, text := range texts {
		if !bytes.Contains(out, []byte(text)) {
			w.Errorf("%s: no %s in\n%s", line, text, out)
		}
	}
}

func TestForeignCommand(t *testing.T) {
	w := compileC(t, "count.c")
	w.expect("inspect plugin.wasm", 0, "WASI command", "C or C++")
	w.expect("run plugin.wasm --input abc -- --json é", 0, `{"bytes":3,"args":["--json","é"]}`)
	w.write("cases.jsonl", `{"input": {}}`)
	w.write("airlock.yaml", `tools: {t: {source: plugin.wasm, args: [-n, 2], corpus: cases.jsonl,
  output_schema: {const: {bytes: 2, args: [-n, "2"]}}, scorers: [{use: plugin.wasm, args: [--score, "0.25"]}]}}`)
	w.expect("eval t --json", 0, `"score": 0.25`, `"errors": 0`)
}

func TestForeignModuleAtAURL(t *testing.T) {
	w := compileC(t, "count.c")
	module, err := os.ReadFile(filepath.Join(w.dir, "plugin.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(module) }))
	defer server.Close()
	address := server.Listener.Addr().String()
	t.Setenv("AIRLOCK_CACHE", t.TempDir())
	w.write("m.json", fmt.Sprintf(`{"wasm": [{"url": %q, "hash": "%x"}], "allowed_hosts": [%q]}`, server.URL, sha256.Sum256(module), address))
	w.expect("run m.json", 2, "add --allow-http "+address)
	w.write("airlock.yaml", "tools: {t: {source: m.json}}")
	w.expect("status --json", 1, "add "+address)
	w.write("airlock.yaml", fmt.Sprintf("tools: {t: {source: m.json, allow: {http: [%q]}, corpus: cases.jsonl, scorers: [{use: plugin.wasm, args: [--score, 1]}]}}", address))
	w.write("cases.jsonl", `{"input": {}}`)
	w.expect("status --json", 0, `"live": "v1"`)

	server.Close()
	t.Setenv("AIRLOCK_CACHE", t.TempDir())
	w.expect("eval t --json", 0, `"bytes": 2`, `"warnings": []`)
}

func TestForeignHyperMCP(t *testing.T) {
	w := compileC(t, "hyper.c", "-mexec-model=reactor")
	w.write("data/note", "hello")
	w.expect("inspect plugin.wasm --json", 0, "hyper-mcp v2", `"problems": []`, "Repeats")
	for _, flags := range []string{"--dry-run", "--isolation inline", "--engine wasmtime"} {
		w.expect(`run plugin.wasm --tool wire --input {"a":1} --allow-read data:/data `+flags, 0,
			`"input":{"request":{"name":"wire","arguments":{"a":1}},"context":{"id":"1","_meta":{}}}`,
			`"elicited":{"action":"decline"`, `"stopReason":"error"`, `"roots":{"roots":[]}`, `"token":{"Error":`, `"secret":""`,
			"warn: low on ink\n", `info: {"page":2}`, "create_message was refused")
	}
	w.expect("run plugin.wasm --tool read", 1, "airlock: denied: ", "--allow-read", "no note")

	w.write("airlock.yaml", "tools: {echo: {source: plugin.wasm, allow: {read: {/data: data}}}}")
	transport := &mcp.CommandTransport{Command: airlock(t, "-C", w.dir, "serve")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if listed, err := session.ListTools(t.Context(), nil); err != nil || !slices.ContainsFunc(listed.Tools, func(t *mcp.Tool) bool { return t.Description == "Repeats" }) {
		t.Fatalf("listed %+v, %v", listed, err)
	}
	const content = `"content":[{"type":"text","text":"a"},{"type":"image","mimeType":"image/png","data":"AQI="},{"type":"resource","resource":{"uri":"a:b","text":"c"}}]`
	for arguments, want := range map[string]string{
		`{` + content + `,"structuredContent":{"n":1}}`: content + `,"structuredContent":{"n":1}`,
		`{` + content + `,"isError":true}`:              content + `,"isError":true`,
		`{"content":[{"type":"image"}]}`:                `"text":"invalid_result: not an MCP tool result: content[0]`,
		`{}`:                                            `"text":"invalid_arguments:`,
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: json.RawMessage(arguments)})
		if got, _ := json.Marshal(result); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s: got %s, %v, want %s", arguments, got, err, want)
		}
	}
}
