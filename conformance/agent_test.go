//go:build linux

package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// agent is a scripted client of serve --proposer, which keeps all that it could read.
type agent struct {
	project
	session      *mcp.ClientSession
	wire, stderr sharedBuffer
}

type sharedBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *sharedBuffer) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(data)
}

func (s *sharedBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

type object = map[string]any

func (p project) agent(flags ...string) *agent {
	a := &agent{project: p}
	cmd := p.command(append([]string{"serve", "--proposer"}, flags...)...)
	cmd.Stderr = &a.stderr
	transport := &mcp.LoggingTransport{Transport: &mcp.CommandTransport{Command: cmd}, Writer: &a.wire}
	var err error
	if a.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.Context(), transport, nil); err != nil {
		p.Fatal(err, a.stderr.String())
	}
	p.Cleanup(func() { a.session.Close() })
	return a
}

// call returns a tool's text, after "failed: " if it is an error.
func (a *agent) call(ctx context.Context, tool string, args object) string {
	params := &mcp.CallToolParams{Name: tool, Arguments: args}
	params.SetProgressToken(tool)
	result, err := a.session.CallTool(ctx, params)
	if err != nil {
		return "failed: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "failed: " + text
	}
	return text
}

// want calls a tool, and requires each part in its text.
func (a *agent) want(tool string, args object, parts ...string) string {
	a.Helper()
	text := a.call(a.Context(), tool, args)
	a.Logf("%s:\n%s", tool, text)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			a.Fatalf("%s did not say %q", tool, part)
		}
	}
	return text
}

// heard returns every message from the server so far, and its standard error.
func (a *agent) heard() string {
	var all strings.Builder
	for line := range strings.Lines(a.wire.String()) {
		if !strings.HasPrefix(line, "write") {
			all.WriteString(line)
		}
	}
	return all.String() + a.stderr.String()
}

var tryID, versionID = regexp.MustCompile(`\bt\d+\b`), regexp.MustCompile(`\bv\d+\b`)

func doublings(n int) string {
	var corpus strings.Builder
	for i := range n {
		fmt.Fprintf(&corpus, `{"input": {"n": %d}, "expected": %d, "split": %q}`+"\n", i+1, 2*(i+1), []string{"dev", "hidden"}[i%2])
	}
	return corpus.String()
}

// scriptedModel is a loopback endpoint that keeps all that it is asked.
func scriptedModel(t *testing.T, reply func() string) (url string, asked *sharedBuffer) {
	asked = new(sharedBuffer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(asked, r.Body)
		_ = json.NewEncoder(w).Encode(object{
			"choices": []object{{"message": object{"content": reply()}, "finish_reason": "stop"}},
			"usage":   object{"prompt_tokens": 100, "completion_tokens": 10},
		})
	}))
	t.Cleanup(server.Close)
	return server.URL, asked
}

func TestAnAgentImprovesATool(t *testing.T) {
	p := newProject(t, map[string]string{
		"airlock.yaml": "tools: {t: {source: t.ts, corpus: cases.jsonl, scorers: [exact], promote: {shadow: {calls: 0}}}}",
		"t.ts":         "export default ({n}: {n: number}): number => 2;\n", "cases.jsonl": doublings(40),
	})
	a := p.agent("--caller", "ada")
	a.want("airlock_tools", nil, "t: typescript, live version v1, 20 dev cases")
	a.want("airlock_source", object{"tool": "t"}, "t.ts\n```\nexport default", "exact")
	a.want("airlock_cases", object{"tool": "t", "limit": 2}, "fails 19 of 20", "expected: ", "output: 2", "set offset 2")
	a.want("airlock_cases", object{"tool": "t", "search": `78`}, `{"n":39}`)
	a.want("airlock_cases", object{"tool": "t", "short": true, "limit": 500}, `{"n":39} -> 78`, "That is the last of")

	edit := func(parent, old, replacement string) object {
		return object{"tool": "t", "parent": parent, "note": "use " + replacement, "edits": []object{{"old": old, "new": replacement}}}
	}
	a.want("airlock_try", edit("live", "number => 3;", "x"), "failed: edit 1", "number => 2;", "Nothing was tried")
	a.want("airlock_try", edit("live", "=> 2", "=> (n < 9 ? 2 * n : 2"), "failed: t1 does not build", "t.ts:1", `parent "t1"`)
	a.want("airlock_try", edit("t1", ": 2;", ": 2);"), "t2: dev score 0.200", "do not propose it yet")
	a.want("airlock_try", edit("t2", "(n < 9 ? 2 * n : 2)", "2 * n"), "t3: dev score 1.000", "Against its parent it wins", "and loses 0.", "airlock_propose it")
	a.want("airlock_try", edit("t3", "2 * n", "2*n /* twice */"), "the same as t3")
	a.want("airlock_history", object{"tool": "t", "search": "use 2 * n"}, "t3 from t2: dev score 1.000")
	a.want("airlock_propose", object{"tool": "t", "try": "t3", "note": "Double it."}, "v2 of t: review")
	if !strings.Contains(a.heard(), "notifications/progress") {
		t.Error("no call sent progress")
	}

	var log struct {
		Entries []struct{ Actor, Action, Version string }
	}
	if p.decode(&log, "log"); !strings.Contains(fmt.Sprint(log), "{ada propose v2}") || p.run("show", "v2").Origin != "agent" {
		t.Errorf("the log has %v, and v2 is %+v", log, p.run("show", "v2"))
	}
	p.run("approve", "v2")
	a.want("airlock_follow", object{"id": "v2"}, "v2 of t: live")
	eventually(t, "the rewrite was served", func() bool { return a.call(t.Context(), "t", object{"n": 21}) == "42" })

	a.want("airlock_propose_tool", object{
		"name": "half", "files": object{"half.ts": "export default ({n}: {n: number}): number => n / 2;"},
		"contract": "description: Halve n\ninput_schema: {type: object}", "note": "The other way.",
	}, "of half: review")
	a.want("airlock_propose_removal", object{"tool": "t", "note": "Unused."}, "of t: review")
}

func TestAnAgentsTriesAreBudgetedAndCanBeCancelled(t *testing.T) {
	url, _ := scriptedModel(t, func() string { return "2" })
	p := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(`
models: {m: {api: openai, url: %q, model: scripted}}
server: {budgets: {callers: {agent: {tokens: 0}}}}
tools: {t: {source: t.js, corpus: cases.jsonl, scorers: [exact], allow: {models: [m]}, limits: {timeout: 10m}}}`, url),
		"t.js": "export default () => 2;", "cases.jsonl": doublings(4),
	})
	a := p.agent()
	whole := func(code string) object { return object{"tool": "t", "parent": "live", "files": object{"t.js": code}} }
	a.want("airlock_try", whole(`export default ({n}, host) => +host.complete("twice " + n);`), "failed: budget: ", "server.budgets.callers.agent")

	before := strings.Count(a.heard(), "notifications/progress")
	ctx, cancel := context.WithCancel(t.Context())
	var endless sync.WaitGroup
	endless.Go(func() { a.call(ctx, "airlock_try", whole(`export default () => { for (;;); };`)) })
	eventually(t, "the endless try began", func() bool { return strings.Count(a.heard(), "notifications/progress") > before })
	a.want("t", nil, "2")
	cancel()
	endless.Wait()
	a.want("airlock_try", whole(`export default ({n}) => 2 * n;`), "dev score 1.000") // which waits for the other to end
}
