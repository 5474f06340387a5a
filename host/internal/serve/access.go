package serve

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type gatekeeper struct{}

func (*gatekeeper) start(*Server) {}

func (*gatekeeper) stop() error { return nil }

func callerOf(mcp.Request) string { return "local" }
