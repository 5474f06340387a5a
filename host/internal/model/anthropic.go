package model

import (
	"encoding/json"
	"strings"
)

const anthropicVersion = "2026-10-21"

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// messages leaves out the temperature, which this version of the API lacks.
func messages(id string, p Prompt) request {
	var turns []any
	for _, m := range p.Messages {
		turns = append(turns, map[string]any{"role": m.Role, "content": []block{{"text", m.Content}}})
	}
	body := map[string]any{"model": id, "max_tokens": p.MaxTokens, "messages": turns}
	if p.System != "" {
		body["system"] = []block{{"text", p.System}}
	}
	if p.hasSchema() {
		body["output_config"] = map[string]any{"format": map[string]any{"type": "json_schema", "schema": p.Schema}}
	}
	return request{
		path: "/messages", header: map[string]string{"Anthropic-Version": anthropicVersion}, body: body,
		optional: map[string]string{"output_config": ""}, maxOutput: p.MaxTokens, read: readMessage,
	}
}

func readMessage(body []byte) (any, tokens, error) {
	var m struct {
		Content    []block
		StopReason string `json:"stop_reason"`
		Usage      struct {
			Input        int64 `json:"input_tokens"`
			CacheCreated int64 `json:"cache_creation_input_tokens"`
			CacheRead    int64 `json:"cache_read_input_tokens"`
			Output       int64 `json:"output_tokens"`
		}
	}
	if json.Unmarshal(body, &m) != nil || m.StopReason == "" {
		return nil, tokens{}, errUnreadable
	}
	var text strings.Builder
	for _, b := range m.Content {
		if b.Type == "text" {
			text.WriteString(b.Text)
		}
	}
	return text.String(), tokens{m.Usage.Input + m.Usage.CacheCreated + m.Usage.CacheRead, m.Usage.Output}, whole(text.String(), m.StopReason)
}
