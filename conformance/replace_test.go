//go:build linux

package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnUpstreamsToolIsReplacedAndRolledBack(t *testing.T) {
	var requests atomic.Int64
	upstream := mcp.NewServer(&mcp.Implementation{Name: "legacy"}, nil)
	upstream.AddTool(&mcp.Tool{Name: "t", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			requests.Add(1)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "old"}}}, nil
		})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return upstream }, nil))
	t.Cleanup(server.Close)

	p := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf("mcpServers: {legacy: {url: %q}}\ntools: {t: {upstream: legacy, source: new.wasm, promote: {shadow: {calls: 5}}}}", server.URL),
		"new.wasm":     answering(t, "new"),
	})
	send, _ := p.serve()
	var served int64 // by the upstream
	call := func() string {
		answer := send("{}")
		if answer == "old" {
			served++
		}
		if answer != "old" && answer != "new" || requests.Load() != served {
			t.Fatalf("the answer is %q, and the upstream has had %d requests for %d served calls", answer, requests.Load(), served)
		}
		return answer
	}
	only := func(want string) {
		for range 20 {
			if got := call(); got != want {
				t.Fatalf("the answer is %q, want %q", got, want)
			}
		}
	}

	only("old")
	candidate := p.run("propose", "t")
	if candidate.State != "shadow" {
		t.Fatalf("the proposal came to %+v", candidate)
	}
	eventually(t, "shadow ended", func() bool { only("old"); return p.run("show", candidate.ID).State == "review" })
	if shadow := p.run("show", candidate.ID).Shadow; shadow.Calls < 5 || shadow.Disagreements != shadow.Calls {
		t.Fatalf("shadow saw %+v, though every answer differs", shadow)
	}

	p.run("approve", candidate.ID)
	eventually(t, "the rewrite was served", func() bool { return call() == "new" })
	only("new")

	if back := p.run("show", p.run("rollback", "t").ID); back.Origin != "upstream" || back.State != "live" {
		t.Fatalf("the rollback led to %+v", back)
	}
	eventually(t, "the upstream was served again", func() bool { return call() == "old" })
	only("old")
}
