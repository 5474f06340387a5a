package conformance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// peerPrograms has the script that starts each npm package of "make peers".
var peerPrograms = map[string]string{
	"inspector":        "@modelcontextprotocol/inspector/clients/launcher/build/index.js",
	"everything":       "@modelcontextprotocol/server-everything/dist/index.js",
	"filesystem":       "@modelcontextprotocol/server-filesystem/dist/index.js",
	"conformance":      "conformance/dist/index.js",
	"conformance-next": "conformance-next/dist/index.js",
}

// peer returns the paths of Node and of a peer's script. Only CI insists on them.
func peer(t *testing.T, name string) (node, script string) {
	t.Helper()
	cache, err := filepath.Abs("../.cache")
	if err != nil {
		t.Fatal(err)
	}
	node, script = filepath.Join(cache, "node-24/bin/node"), filepath.Join(cache, "mcp-peers/node_modules", peerPrograms[name])
	for _, path := range []string{node, script} {
		if _, err := os.Stat(path); err != nil && os.Getenv("CI") == "true" {
			t.Fatalf(`%v: run "make peers"`, err)
		} else if err != nil {
			t.Skipf(`%s is not installed: run "make peers"`, name)
		}
	}
	return node, script
}

// runPeer returns a peer's standard output, and its standard error in the error.
func runPeer(t *testing.T, name string, args ...string) (string, error) {
	t.Helper()
	node, script := peer(t, name)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, node, append([]string{script}, args...)...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = t.TempDir(), &stderr, time.Second
	cmd.Env = append(os.Environ(), "HOME="+cmd.Dir, "NO_COLOR=1")
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, &stderr)
	}
	return string(out), err
}

// frontOverHTTP serves a project on a loopback port until the test ends, and returns
// its URL once this many upstreams are running.
func frontOverHTTP(t *testing.T, dir string, upstreams int) string {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := airlock(t, "-C", dir, "serve", "--http", "127.0.0.1:0")
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), log.Close() })
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		text, _ := os.ReadFile(log.Name())
		url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`).Find(text)
		if url != nil && bytes.Count(text, []byte("upstream is running")) >= upstreams {
			return string(url)
		} else if time.Now().After(deadline) {
			t.Fatalf("the server did not start:\n%s", text)
		}
	}
}

// referenceServers makes a project of a client's JSON file, which has the folder "shared".
func referenceServers(t *testing.T) (dir string) {
	node, everything := peer(t, "everything")
	_, filesystem := peer(t, "filesystem")
	dir = t.TempDir()
	writeFile(t, filepath.Join(dir, "shared", "note.txt"), "a note")
	writeFile(t, filepath.Join(dir, "airlock.yaml"), "mcpServers: mcp.json")
	writeFile(t, filepath.Join(dir, "mcp.json"), fmt.Sprintf(`{"mcpServers": {
		"everything": {"command": %q, "args": [%q]},
		"files": {"command": %[1]q, "args": [%[3]q, "shared"], "prefix": "fs_", "exclude": ["move_file"]}}}`, node, everything, filesystem))
	return dir
}

func TestMCPInspector(t *testing.T) {
	dir := referenceServers(t)
	clients := filepath.Join(t.TempDir(), "clients.json")
	writeFile(t, clients, fmt.Sprintf(`{"mcpServers": {
		"stdio": {"command": %q, "args": ["-C", %q, "serve"], "env": {"AIRLOCK_CACHE": %q}},
		"http": {"type": "streamable-http", "url": %q}}}`, airlock(t).Path, dir, os.Getenv("AIRLOCK_CACHE"), frontOverHTTP(t, dir, 2)))
	for _, c := range []struct{ server, args, want string }{
		{"stdio", "tools/call --tool-name get-sum --tool-arg a=2 b=3", "is 5"},
		{"http", "tools/list", `"fs_read_text_file"`},
		{"http", "tools/call --tool-name fs_read_text_file --tool-arg path=note.txt", "a note"},
	} {
		args := append([]string{"--cli", "--config", clients, "--server", c.server, "--method"}, strings.Fields(c.args)...)
		if out, err := runPeer(t, "inspector", args...); err != nil || !strings.Contains(out, c.want) {
			t.Errorf("%s over %s: %v\n%s", c.args, c.server, err, out)
		}
	}
}

// The client's model is scripted here.
func TestMCPReferenceServers(t *testing.T) {
	dir := referenceServers(t)
	progress := make(chan bool, 10)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress <- true },
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "none", Content: &mcp.TextContent{Text: "a scripted reply"}}, nil
		},
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: frontOverHTTP(t, dir, 2)}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	want := func(part string) func(any, error) {
		return func(result any, err error) {
			t.Helper()
			if text, _ := json.Marshal(result); err != nil || !strings.Contains(string(text), part) {
				t.Errorf("want %s, got %v: %.2000s", part, err, text)
			}
		}
	}
	for _, c := range []struct{ tool, args, want string }{
		{"echo", `{"message": "hi"}`, "Echo: hi"},
		{"get-tiny-image", "", `"mimeType":"image/png"`},
		{"get-annotated-message", `{"messageType": "error"}`, `"priority":1`},
		{"get-resource-links", "", `"type":"resource_link"`},
		{"get-resource-reference", "", `"type":"resource"`},
		{"get-structured-content", `{"location": "Chicago"}`, `"structuredContent":{`},
		{"trigger-sampling-request", `{"prompt": "hi"}`, "a scripted reply"},
		{"trigger-long-running-operation", `{"duration": 0.1, "steps": 2}`, "completed"},
		{"fs_write_file", `{"path": "new.txt", "content": "written"}`, "Successfully wrote"},
		{"fs_read_text_file", `{"path": "new.txt"}`, `"structuredContent":{"content":"written"}`},
		{"fs_read_text_file", `{"path": "../mcp.json"}`, `"isError":true`},
	} {
		params := &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(cmp.Or(c.args, "{}")), Meta: mcp.Meta{"progressToken": c.tool}}
		want(c.want)(session.CallTool(ctx, params))
	}
	for range 2 {
		select {
		case <-progress:
		case <-ctx.Done():
			t.Fatal("the long operation's progress did not arrive")
		}
	}
	want("demo://resource/static/")(session.ListResources(ctx, nil))
	want("Resource 7")(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "demo://resource/dynamic/text/7"}))
	want("Oslo")(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "args-prompt", Arguments: map[string]string{"city": "Oslo"}}))
	want("Engineering")(session.Complete(ctx, &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "completable-prompt"}, Argument: mcp.CompleteParamsArgument{Name: "department", Value: "E"},
	}))
}
