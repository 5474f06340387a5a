package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/rollout"
)

// manifestRoot goes before a tool's name, and that before a version's ID.
const manifestRoot = "airlock://tools/"

// manifests offers as resources the versions that are or were live.
type manifests struct {
	server *Server

	mu       sync.Mutex
	revision int64
	tools    []string
	offered  map[string]rollout.Manifest // by URI
}

// upToDate keeps a client that has just heard of a new version from reading of the old.
func (m *manifests) upToDate(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method == "resources/list" || method == "resources/read" {
			m.refresh(ctx)
		}
		return next(ctx, method, req)
	}
}

// refresh follows the store and the config. If the store cannot be read it leaves
// things as they are, and the server's poll says why.
func (m *manifests) refresh(ctx context.Context) {
	changed := m.publish(ctx)
	for _, uri := range changed { // outside the lock: a client may be slow to listen
		_ = m.server.mcp.ResourceUpdated(context.WithoutCancel(ctx), &mcp.ResourceUpdatedNotificationParams{URI: uri}) // the SDK logs a failure
	}
}

func (m *manifests) publish(ctx context.Context) (changed []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.server
	tools := s.config.Load().Names()
	revision, err := s.rollout.Project.Store.Revision(ctx)
	if err != nil || revision == m.revision && slices.Equal(tools, m.tools) {
		return nil
	}
	now, err := m.read(ctx, tools)
	if err != nil {
		return nil
	}
	for uri, manifest := range now {
		if !reflect.DeepEqual(manifest, m.offered[uri]) {
			s.mcp.AddResource(resourceOf(uri, manifest), m.reader(manifest))
			changed = append(changed, uri)
		}
	}
	for uri := range m.offered {
		if _, kept := now[uri]; !kept {
			s.mcp.RemoveResources(uri)
		}
	}
	m.revision, m.tools, m.offered = revision, tools, now
	return changed
}

func (m *manifests) read(ctx context.Context, tools []string) (map[string]rollout.Manifest, error) {
	byURI := map[string]rollout.Manifest{}
	for _, tool := range tools {
		versions, err := m.server.rollout.Manifests(ctx, tool)
		if err != nil {
			return nil, err
		}
		for i, v := range versions {
			if byURI[manifestRoot+tool+"/"+v.Version] = v; i == 0 {
				byURI[manifestRoot+tool] = v
			}
		}
	}
	return byURI, nil
}

func resourceOf(uri string, m rollout.Manifest) *mcp.Resource {
	return &mcp.Resource{
		URI: uri, Name: uri[len(manifestRoot):], MIMEType: "application/json",
		Description: fmt.Sprintf("The manifest of the tool %s: version %s, %s", m.Name, m.Version, m.State),
	}
}

func (m *manifests) reader(manifest rollout.Manifest) mcp.ResourceHandler {
	return func(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		whole, err := m.server.rollout.WithContract(manifest)
		if err != nil { // whose text has a path of the host
			m.server.log.Error("cannot read a manifest", "tool", manifest.Name, "version", manifest.Version, "error", err)
			return nil, fmt.Errorf("the manifest of %s cannot be read: see the server's log", manifest.Version)
		}
		text, err := json.Marshal(whole)
		result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: req.Params.URI, MIMEType: "application/json", Text: string(text)}}}
		result.CacheScope = "private" // it may have taken a token to read it
		return result, err
	}
}
