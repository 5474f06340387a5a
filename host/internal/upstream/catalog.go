package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxListed = 10_000 // of each kind
	maxPages  = 1000   // of all kinds
	listTime  = time.Minute
	// relistPause keeps a server that announces without end from taking a whole core.
	relistPause = 50 * time.Millisecond
)

var errDeaf = errors.New("it closed its stream of changes")

// Catalog is what a server offers, unfiltered and under its own names. Schemas are
// json.RawMessage, and unchecked. Nothing in it may be changed.
type Catalog struct {
	Tools     []*mcp.Tool
	Prompts   []*mcp.Prompt
	Resources []*mcp.Resource
	Templates []*mcp.ResourceTemplate
	// HasResources may be true of a server that lists none.
	HasResources bool
}

// Tools returns the tools of the Catalog, once the server is running.
func (s *Server) Tools(ctx context.Context) ([]*mcp.Tool, error) {
	if err := s.Ready(ctx); err != nil {
		return nil, err
	}
	if c := s.Catalog(); c != nil {
		return c.Tools, nil
	}
	return nil, s.failure("is not running: %v", errDisabled)
}

// keepListed follows the server's lists until the link or ctx ends, and says why.
func (l *link) keepListed(ctx context.Context) error {
	for {
		select {
		case <-l.stale:
			time.Sleep(relistPause)
		case <-time.After(relistEvery):
		case <-l.deaf:
			return errDeaf
		case <-l.alive.Done():
			return context.Cause(l.alive)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		// A server that does one thing at a time may be silent only because it is busy.
		if err := l.list(ctx); err != nil && !l.flights.busy() {
			l.end(l.discreet(err))
		}
	}
}

// list renews the Catalog. Only the tools are worth failing for.
func (l *link) list(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	ctx = context.WithValue(ctx, pagesKey{}, new(int))
	var c Catalog
	var err error
	var lesser [3]error
	if l.offers().Tools != nil {
		if c.Tools, err = collect(l.session.Tools(ctx, nil)); err != nil {
			return fmt.Errorf("cannot list its tools: %w", err)
		}
	}
	if l.offers().Prompts != nil {
		c.Prompts, lesser[0] = collect(l.session.Prompts(ctx, nil))
	}
	if c.HasResources = l.offers().Resources != nil; c.HasResources {
		c.Resources, lesser[1] = collect(l.session.Resources(ctx, nil))
		c.Templates, lesser[2] = collect(l.session.ResourceTemplates(ctx, nil))
	}
	if err := errors.Join(lesser[:]...); err != nil && l.alive.Err() == nil {
		l.server.log.Warn("cannot list all prompts and resources", "error", l.discreet(err))
	}
	if l.alive.Err() == nil && !reflect.DeepEqual(&c, l.server.Catalog()) {
		l.server.catalog.Store(&c)
		l.server.observer.Load().Listed()
	}
	return context.Cause(l.alive)
}

// collect takes a list that the server does not know for an empty one.
func collect[T any](items iter.Seq2[*T, error]) (all []*T, _ error) {
	for item, err := range items {
		switch {
		case isUnknownMethod(err):
			return nil, nil
		case err != nil:
			return all, err
		case len(all) == maxListed:
			return all, fmt.Errorf("the list is over the limit of %d entries", maxListed)
		case item != nil:
			all = append(all, item)
		}
	}
	return all, nil
}

func isUnknownMethod(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && refusal.Code == jsonrpc.CodeMethodNotFound
}

type pagesKey struct{}

// turnPage ends a listing whose cursors go round in a circle.
func turnPage(ctx context.Context) error {
	if pages, ok := ctx.Value(pagesKey{}).(*int); ok {
		if *pages++; *pages > maxPages {
			return fmt.Errorf("the lists are over the limit of %d pages", maxPages)
		}
	}
	return nil
}

// decodeTools keeps each schema as it was written, and leaves out what is no tool.
func (l *link) decodeTools(raw []byte) (*mcp.ListToolsResult, error) {
	var page struct {
		Tools      []json.RawMessage `json:"tools"`
		NextCursor string            `json:"nextCursor"`
	}
	if err := json.Unmarshal(raw, &page); err != nil {
		return nil, err
	}
	result := &mcp.ListToolsResult{NextCursor: page.NextCursor}
	for _, definition := range page.Tools {
		var t struct {
			mcp.Tool
			Meta         rawMeta          `json:"_meta"`
			InputSchema  *json.RawMessage `json:"inputSchema"`
			OutputSchema *json.RawMessage `json:"outputSchema"`
		}
		if err := json.Unmarshal(definition, &t); err != nil || t.Name == "" {
			l.server.log.Warn("skipped a tool that cannot be read", "definition", l.hide(string(definition)), "error", err)
			continue
		}
		t.Tool.Meta, t.Tool.InputSchema, t.Tool.OutputSchema = t.Meta.own(), rawOrNil(t.InputSchema), rawOrNil(t.OutputSchema)
		result.Tools = append(result.Tools, &t.Tool)
	}
	return result, nil
}
