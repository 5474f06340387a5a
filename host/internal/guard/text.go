package guard

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/tool"
)

// rest returns, as one JSON string, the text that a client would get of an outcome
// and that is not its Value. It is nil if there is none. Images, audio and blobs are
// not text.
func rest(o tool.Outcome) json.RawMessage {
	var texts []string
	metas := []map[string]any{o.Meta}
	if o.Error != nil {
		texts = append(texts, o.Error.Message)
	}
	own, _ := textOf(o.Value)
	for _, content := range o.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			if !strings.Contains(own, c.Text) && !jsonx.Equal([]byte(c.Text), o.Value) {
				texts = append(texts, c.Text)
			}
			metas = append(metas, c.Meta)
		case *mcp.ImageContent:
			metas = append(metas, c.Meta)
		case *mcp.AudioContent:
			metas = append(metas, c.Meta)
		case *mcp.ResourceLink:
			texts, metas = append(texts, c.URI, c.Name, c.Title, c.Description), append(metas, c.Meta)
		case *mcp.EmbeddedResource:
			if metas = append(metas, c.Meta); c.Resource != nil {
				texts, metas = append(texts, c.Resource.URI, c.Resource.Text), append(metas, c.Resource.Meta)
			}
		}
	}
	for _, meta := range metas {
		if len(meta) > 0 {
			data, _ := json.Marshal(meta) // it was JSON
			texts = append(texts, scalars(data)...)
		}
	}
	return joined(texts)
}

// hidden returns the text inside a structured value as one JSON string, if a search
// of the value could miss some of it, and otherwise nil. It would take the "n" of an
// escaped line break for part of the next word, and see only one of two equal keys.
func hidden(value json.RawMessage) json.RawMessage {
	if !structured(value) {
		return nil
	}
	if _, err := jsonx.Decode(value); err == nil && !bytes.Contains(value, []byte(`\`)) {
		return nil
	}
	return joined(scalars(value))
}

// scalars lists the keys, strings and numbers of valid JSON.
func scalars(data []byte) (texts []string) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch t := token.(type) {
		case string:
			texts = append(texts, t)
		case json.Number:
			texts = append(texts, t.String())
		}
	}
	return texts
}

func joined(texts []string) json.RawMessage {
	if texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" }); len(texts) == 0 {
		return nil
	}
	data, _ := json.Marshal(strings.Join(texts, "\n")) // a string always encodes
	return data
}

// textOf returns the text of a JSON string, or false for any other value.
func textOf(value json.RawMessage) (text string, ok bool) {
	ok = bytes.HasPrefix(bytes.TrimSpace(value), []byte(`"`)) && json.Unmarshal(value, &text) == nil
	return text, ok
}

// structured reports whether a value is an object or a list.
func structured(value json.RawMessage) bool {
	value = bytes.TrimSpace(value)
	return len(value) > 0 && (value[0] == '{' || value[0] == '[')
}
