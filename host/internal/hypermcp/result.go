package hypermcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Result is an MCP tool result that any client will accept.
type Result struct {
	Content    []mcp.Content
	Structured json.RawMessage // an object, or nil
	IsError    bool
}

// ParseResult reads a call's output. The content is decoded and will be encoded
// anew, so nothing that was not checked reaches a client.
func ParseResult(output []byte) (*Result, error) {
	var wire struct {
		Content           []json.RawMessage
		StructuredContent json.RawMessage
		IsError           bool
	}
	if err := decode(output, &wire); err != nil {
		return nil, err
	}
	r := &Result{Structured: unlessNull(wire.StructuredContent), IsError: wire.IsError}
	switch {
	case r.Structured != nil && r.Structured[0] != '{':
		return nil, errors.New("structuredContent is not an object")
	case r.Structured == nil && wire.Content == nil:
		return nil, errors.New("it has neither content nor structuredContent")
	}
	for i, raw := range wire.Content {
		content, err := parseContent(raw)
		if err != nil {
			return nil, fmt.Errorf("content[%d]: %w", i, err)
		}
		r.Content = append(r.Content, content)
	}
	return r, nil
}

// Text joins the text content. It is false if there is none.
func (r *Result) Text() (string, bool) {
	var texts []string
	for _, content := range r.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n"), len(texts) > 0
}

// Output is what an ordinary plugin would have written: the structured content,
// or else the text, or else the list of content as JSON.
func (r *Result) Output() []byte {
	if r.Structured != nil {
		return r.Structured
	}
	if text, ok := r.Text(); ok || len(r.Content) == 0 {
		return []byte(text)
	}
	list, _ := json.Marshal(r.Content) // it was JSON
	return list
}

// required lists the keys that each type of content must have.
var required = map[string][]string{
	"text": {"text"}, "image": {"data", "mimeType"}, "audio": {"data", "mimeType"},
	"resource": {"resource"}, "resource_link": {"uri", "name"},
}

func parseContent(raw json.RawMessage) (mcp.Content, error) {
	var keys map[string]any
	if err := decode(raw, &keys); err != nil {
		return nil, err
	}
	kind, _ := keys["type"].(string)
	if required[kind] == nil {
		return nil, fmt.Errorf("%.40q is not a type of content", kind)
	}
	for _, key := range required[kind] {
		if keys[key] == nil || keys[key] == "" && kind != "text" {
			return nil, fmt.Errorf("%s content needs %q", kind, key)
		}
	}
	var result mcp.CallToolResult // the SDK decodes content only inside one
	if err := json.Unmarshal(fmt.Appendf(nil, `{"content":[%s]}`, raw), &result); err != nil {
		return nil, fmt.Errorf("%s content is malformed: %w", kind, err)
	}
	return result.Content[0], checkContent(result.Content[0])
}

func checkContent(content mcp.Content) error {
	switch c := content.(type) {
	case *mcp.TextContent:
		return checkAnnotations(c.Annotations)
	case *mcp.ImageContent:
		return checkAnnotations(c.Annotations)
	case *mcp.AudioContent:
		return checkAnnotations(c.Annotations)
	case *mcp.ResourceLink:
		if slices.ContainsFunc(c.Icons, badIcon) {
			return errors.New("an icon needs a src, and its theme is light or dark")
		}
		return checkAnnotations(c.Annotations)
	case *mcp.EmbeddedResource:
		if c.Resource.URI == "" {
			return errors.New(`a resource needs "uri"`)
		}
		if c.Resource.Text == "" && c.Resource.Blob == nil {
			c.Resource.Blob = []byte{} // the SDK leaves out an empty text, and clients require one of the two
		}
		return checkAnnotations(c.Annotations)
	}
	return nil
}

func badIcon(icon mcp.Icon) bool {
	return icon.Source == "" || icon.Theme != "" && icon.Theme != "light" && icon.Theme != "dark"
}

func checkAnnotations(a *mcp.Annotations) error {
	if a == nil {
		return nil
	}
	_, notTime := time.Parse(time.RFC3339, a.LastModified)
	switch {
	case a.Priority < 0 || a.Priority > 1:
		return errors.New("annotations.priority is not between 0 and 1")
	case slices.ContainsFunc(a.Audience, func(r mcp.Role) bool { return r != "user" && r != "assistant" }):
		return errors.New("annotations.audience may hold only user and assistant")
	case a.LastModified != "" && notTime != nil:
		return errors.New("annotations.lastModified is not a date and time")
	}
	return nil
}
