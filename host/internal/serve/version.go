package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/project"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// A version is a stored version that is loaded, or on its way there.
type version struct {
	id    string
	state gate.State // as its slot last saw it
	hurry bell       // if it has failed to load, try again now
	tried latch      // the first attempt to load it has ended

	loaded  latch // tool and listing are set
	tool    *project.Loaded
	listing *mcp.Tool

	calls   sync.WaitGroup
	release func() // frees it once its calls have ended
}

// startVersion loads a version in the background, and keeps it until its release.
func (s *slot) startVersion(stored store.Version) *version {
	ctx, release := context.WithCancel(context.Background())
	v := &version{id: stored.ID, state: stored.State, hurry: newBell(), tried: newLatch(), loaded: newLatch(), release: release}
	log := s.log.With("version", v.id)
	s.server.versions.Go(func() {
		persist(ctx, v.hurry, log, "cannot load", func() error {
			defer s.changed.ring()
			defer v.tried.open()
			return s.load(ctx, v, stored)
		})
		if !v.loaded.isOpen() {
			return
		}
		<-ctx.Done()
		v.calls.Wait()
		if err := v.tool.Close(); err != nil {
			log.Error("cannot unload", "error", err)
		}
	})
	return v
}

func (s *slot) load(ctx context.Context, v *version, stored store.Version) error {
	loaded, err := s.server.rollout.Project.LoadVersion(ctx, s.tool, stored)
	if err != nil {
		return err
	}
	if v.listing, err = listing(s.tool.Name, loaded.Contract); err != nil {
		return errors.Join(err, loaded.Close())
	}
	v.tool = loaded
	v.loaded.open()
	return nil
}

func (v *version) await(ctx context.Context) (*tool.Tool, error) {
	select {
	case <-v.loaded.done():
		return v.tool.Tool, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// listing is a tool's entry in tools/list. It has the output schema only if that
// is of type object: clients refuse a whole list over any other, or expect
// structured content. The result is held to the schema either way.
func listing(name string, c contract.Contract) (t *mcp.Tool, err error) {
	t = &mcp.Tool{Name: name, Description: c.Description, InputSchema: c.InputSchema}
	var keywords map[string]json.RawMessage
	if json.Unmarshal(c.OutputSchema, &keywords) == nil && jsonx.Equal(keywords["type"], []byte(`"object"`)) {
		t.OutputSchema = c.OutputSchema
	}
	// The SDK has rules of its own for schemas, and tells them only by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			t, err = nil, fmt.Errorf("MCP cannot list its contract: %v", cause)
		}
	}()
	newMCP("").AddTool(t, nil)
	return t, nil
}
