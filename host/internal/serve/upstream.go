package serve

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type upstreams struct{}

func (*upstreams) start(*Server) {}

func (*upstreams) stop() error { return nil }

func withProgress(ctx context.Context, _ *mcp.CallToolRequest) context.Context { return ctx }

func (s *Server) newMCP(release string) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "airlock", Version: release}, &mcp.ServerOptions{
		// Declared outright, since there may be no tool to infer it from yet.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
}
