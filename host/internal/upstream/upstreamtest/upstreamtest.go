// Package upstreamtest is a small MCP server for tests to put behind Airlock, over
// HTTP in the test's own process, or over stdio in a copy of it.
//
// Its tools:
//
//	echo    returns its arguments as structured content, byte for byte
//	upper   {"text": "a"} gives {"text": "A"}, under schemas
//	count   returns how often it has been called, this time included
//	fail    reports an error
//	wait    reports progress, and then waits to be cancelled
//	env     returns the environment, folder and id of its process
//	offer   {"name": "x"} adds a tool x like echo, or removes it if it is there
//	touch   announces that the resource test://note has changed
//	exit    ends the process in the middle of the call; only over stdio
//
// It also has the prompt greet, that resource, and the template test://item/{id}.
package upstreamtest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// asServer makes any test binary that imports this package the server.
const asServer = "AIRLOCK_UPSTREAMTEST"

func init() {
	if os.Getenv(asServer) == "" {
		return
	}
	s := New()
	s.Add("exit", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		os.Exit(3)
		return nil, nil
	})
	fmt.Fprintln(os.Stderr, "upstreamtest has started")
	_ = s.Run(context.Background(), &mcp.StdioTransport{}) // until its input ends
	os.Exit(0)
}

// Stdio returns the keys of an entry of "mcpServers", to go between braces, that starts
// the server as a process.
func Stdio() string {
	program, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("command: %q, env: {%s: 1}", program, asServer)
}

// Server is the server. Its lists have pages of three.
type Server struct {
	*mcp.Server
	mu      sync.Mutex
	calls   map[string]int
	offered map[string]bool
}

// New returns a server that is not yet connected.
func New() *Server {
	s := &Server{calls: map[string]int{}, offered: map[string]bool{}}
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "upstreamtest", Version: "1"}, &mcp.ServerOptions{
		PageSize:           3,
		CompletionHandler:  complete,
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	s.addTools()
	s.addDocuments()
	return s
}

// Handler speaks streamable HTTP, in the newest protocol version if it is stateless.
func (s *Server) Handler(stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server },
		&mcp.StreamableHTTPOptions{Stateless: stateless, PropagateRequestCancellation: true})
}

// HTTP is Listen for the server's stateful Handler.
func (s *Server) HTTP(t testing.TB) string { return Listen(t, s.Handler(false)) }

// Listen serves on a loopback port until the test ends, and returns the keys of an
// entry of "mcpServers", to go between braces.
func Listen(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	return fmt.Sprintf("url: %q", server.URL)
}

// Add adds or replaces a tool that takes any arguments.
func (s *Server) Add(name string, handler mcp.ToolHandler) {
	s.AddTool(&mcp.Tool{Name: name, Description: "The tool " + name, InputSchema: json.RawMessage(`{"type":"object"}`)}, s.counted(handler))
}

// Calls is how many calls of a tool from New or Add have arrived.
func (s *Server) Calls(tool string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[tool]
}

func (s *Server) counted(handler mcp.ToolHandler) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.mu.Lock()
		s.calls[req.Params.Name]++
		s.mu.Unlock()
		return handler(ctx, req)
	}
}

// Text is a result that is only text.
func Text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func structured(value any) (*mcp.CallToolResult, error) {
	raw, err := json.Marshal(value)
	result := Text(string(raw))
	result.StructuredContent = json.RawMessage(raw)
	return result, err
}

func (s *Server) addTools() {
	const hasText = `{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}`
	s.AddTool(&mcp.Tool{
		Name: "upper", Title: "Upper case", Description: "Put text in upper case",
		InputSchema: json.RawMessage(hasText), OutputSchema: json.RawMessage(hasText),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}, Meta: mcp.Meta{"test/kind": "text"},
	}, s.counted(func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return structured(map[string]string{"text": strings.ToUpper(argument(req, "text"))})
	}))
	s.Add("echo", echo)
	s.Add("wait", wait)
	s.Add("offer", s.offer)
	s.Add("count", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return Text(fmt.Sprint(s.Calls("count"))), nil
	})
	s.Add("fail", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{IsError: true, Content: Text("it went wrong").Content}, nil
	})
	s.Add("env", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		dir, _ := os.Getwd()
		return structured(map[string]any{"env": os.Environ(), "dir": dir, "pid": os.Getpid()})
	})
	s.Add("touch", func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return Text("touched"), s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: "test://note"})
	})
}

func argument(req *mcp.CallToolRequest, name string) string {
	var args map[string]any
	_ = json.Unmarshal(req.Params.Arguments, &args) // what is no object has none
	text, _ := args[name].(string)
	return text
}

func echo(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return structured(req.Params.Arguments)
}

func wait(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if token := req.Params.GetProgressToken(); token != nil {
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1, Message: "waiting"})
	}
	<-ctx.Done()
	return nil, ctx.Err()
}

func (s *Server) offer(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name := argument(req, "name")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.offered[name] = !s.offered[name]; s.offered[name] {
		s.Add(name, echo)
	} else {
		s.RemoveTools(name)
	}
	return Text("done"), nil
}

func (s *Server) addDocuments() {
	read := func(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "This is " + req.Params.URI}}}, nil
	}
	s.AddResource(&mcp.Resource{URI: "test://note", Name: "note", Description: "A note", MIMEType: "text/plain"}, read)
	s.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "test://item/{id}", Name: "item"}, read)
	s.AddPrompt(&mcp.Prompt{Name: "greet", Description: "A greeting", Arguments: []*mcp.PromptArgument{{Name: "name"}}},
		func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			greeting := &mcp.TextContent{Text: "Hello, " + req.Params.Arguments["name"]}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: greeting}}}, nil
		})
}

// complete suggests the argument so far, and then the name of what it is for.
func complete(_ context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	p := req.Params
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{p.Argument.Value + p.Ref.Name + p.Ref.URI}}}, nil
}
