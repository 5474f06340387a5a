package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/jsonx"
)

// intercept is the last step of each request in the SDK. It decodes results again from
// their bytes, since the SDK rounds numbers, sorts keys, and fails a whole list for
// one bad entry.
func (l *link) intercept(send mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method == "server/discover" {
			ctx, cancel := context.WithTimeout(ctx, probeTime)
			defer cancel()
			return send(ctx, method, req)
		}
		if err := turnPage(ctx); err != nil {
			return nil, err
		}
		var r receipt
		result, err := send(context.WithValue(ctx, receiptKey{}, &r), method, req)
		raw := r.close()
		switch {
		case raw == nil || ctx.Err() != nil:
			return result, err
		case method == "tools/list":
			return l.decodeTools(raw)
		case asksFirst(raw):
			if round := callerOf(ctx).round(); round != nil {
				round.Questions = l.questionsIn(raw)
			}
			return nil, unusable{fmt.Errorf("has questions that went unanswered: %w", cmp.Or(err, errors.New("it asks for a retry")))}
		case err == nil:
			err = refine(result, raw)
		}
		if err != nil {
			return nil, unusable{fmt.Errorf("sent a malformed result: %w", err)}
		}
		return result, nil
	}
}

// unusable is the fault of a result that arrived.
type unusable struct{ error }

func asksFirst(raw []byte) bool {
	const asking = "input_required"
	var result struct{ ResultType string }
	return bytes.Contains(raw, []byte(asking)) && json.Unmarshal(raw, &result) == nil && result.ResultType == asking
}

// refine checks a result, and restores what the SDK lost of it.
func refine(result mcp.Result, raw []byte) error {
	var exact struct {
		Meta       rawMeta          `json:"_meta"`
		Content    []struct{}       `json:"content"`
		Structured *json.RawMessage `json:"structuredContent"`
	}
	if err := errors.Join(jsonx.Check(raw), json.Unmarshal(raw, &exact)); err != nil {
		return err
	}
	if raw[0] != '{' {
		return errors.New("it is not an object")
	}
	var fault error
	switch r := result.(type) {
	case *mcp.CallToolResult:
		r.StructuredContent, fault = rawOrNil(exact.Structured), checkContent(r.Content...)
		if r.StructuredContent == nil && exact.Content == nil {
			fault = errors.New("it has neither content nor structuredContent")
		}
	case *mcp.GetPromptResult:
		fault = checkMessages(r.Messages)
	case *mcp.ReadResourceResult:
		// The SDK would keep it for that time, and give it to every caller.
		r.Cacheable, fault = mcp.Cacheable{}, checkResources(r.Contents...)
	case *mcp.CompleteResult:
	default:
		return nil
	}
	result.SetMeta(exact.Meta.own())
	return fault
}

func checkContent(content ...mcp.Content) error {
	for _, c := range content {
		switch c := c.(type) {
		case *mcp.TextContent, *mcp.ImageContent, *mcp.AudioContent:
		case *mcp.ResourceLink:
			if c.URI == "" {
				return errors.New("a link has no URI")
			}
		case *mcp.EmbeddedResource:
			if err := checkResources(c.Resource); err != nil {
				return err
			}
		default:
			return fmt.Errorf("a result cannot hold %T", c)
		}
	}
	return nil
}

func checkMessages(messages []*mcp.PromptMessage) error {
	for _, m := range messages {
		if m == nil || m.Role != "user" && m.Role != "assistant" {
			return errors.New("a message is from neither the user nor the assistant")
		}
		if err := checkContent(m.Content); err != nil {
			return err
		}
	}
	return nil
}

func checkResources(contents ...*mcp.ResourceContents) error {
	for _, c := range contents {
		if c == nil || c.URI == "" {
			return errors.New("a resource has no URI")
		}
	}
	return nil
}

type rawMeta map[string]json.RawMessage

// own leaves out the keys that describe a connection, and those that are Airlock's to set.
func (m rawMeta) own() (meta mcp.Meta) {
	for key, value := range m {
		if key == mcp.MetaKeyServerInfo || strings.HasPrefix(key, "airlock/") {
			continue
		}
		if meta == nil {
			meta = mcp.Meta{}
		}
		meta[key] = value
	}
	return meta
}

func rawOrNil(raw *json.RawMessage) any {
	if raw == nil {
		return nil
	}
	return *raw
}
