package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	toolName = "invoice"
	// pace leaves the CPU to the compiler.
	pace = 50 * time.Millisecond
)

// An invoice is a case of the corpus. The client sees only its input.
type invoice struct {
	ID    string
	Input json.RawMessage
}

func readInvoices(example string) (invoices []invoice, err error) {
	data, err := os.ReadFile(filepath.Join(example, "corpus", "invoices.jsonl"))
	for line := range bytes.Lines(data) {
		var next invoice
		err = errors.Join(err, json.Unmarshal(line, &next))
		invoices = append(invoices, next)
	}
	return invoices, err
}

// client is an MCP client of "airlock serve" that calls until it is stopped.
type client struct {
	session   *mcp.ClientSession
	serverLog bytes.Buffer
	changed   chan struct{} // tools/list_changed
	stopping  chan struct{}
	traffic   sync.WaitGroup

	mu       sync.Mutex
	calls    int
	failures []error
}

func connect(ctx context.Context, a airlock, invoices []invoice) (*client, error) {
	c := &client{changed: make(chan struct{}, 16), stopping: make(chan struct{})}
	server := a.command(context.WithoutCancel(ctx), "serve") // it ends with its input
	server.Stderr = &c.serverLog
	var err error
	c.session, err = mcp.NewClient(&mcp.Implementation{Name: "demo", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { c.changed <- struct{}{} },
	}).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return nil, fmt.Errorf("airlock serve: %w", err)
	}
	c.traffic.Go(func() {
		const stride = 37 // through the layouts, which come in runs
		for n := 0; ; n += stride {
			select {
			case <-time.After(pace):
				c.call(ctx, invoices[n%len(invoices)])
			case <-c.stopping:
				return
			}
		}
	})
	return c, nil
}

// call returns the fields of an invoice, or nil after it has noted a failure.
func (c *client) call(ctx context.Context, inv invoice) map[string]any {
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: toolName, Arguments: inv.Input})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls++
	if err == nil {
		if fields, ok := result.StructuredContent.(map[string]any); ok && !result.IsError {
			return fields
		}
		content, _ := json.Marshal(result.Content) // it came as JSON
		err = errors.New(string(content))
	}
	c.failures = append(c.failures, fmt.Errorf("the call for %s failed: %w", inv.ID, err))
	return nil
}

func (c *client) awaitChange(ctx context.Context) error {
	select {
	case <-c.changed:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("the client heard no tools/list_changed: %w", ctx.Err())
	}
}

// stop ends the calls, and then the server.
func (c *client) stop() error {
	close(c.stopping)
	c.traffic.Wait()
	if err := c.session.Close(); err != nil {
		return fmt.Errorf("airlock serve: %w\n%s", err, &c.serverLog)
	}
	return nil
}
