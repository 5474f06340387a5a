package model

import (
	"encoding/json"
	"slices"
)

func chat(id string, p Prompt) request {
	if p.System != "" {
		p.Messages = slices.Concat([]Message{{"system", p.System}}, p.Messages)
	}
	// Local servers know max_tokens and may ignore its successor, which would
	// leave a reply unbounded. OpenAI's newer models say so if they want that.
	body := map[string]any{"model": id, "max_tokens": p.MaxTokens, "messages": p.Messages}
	if p.Temperature != nil {
		body["temperature"] = *p.Temperature
	}
	if p.hasSchema() {
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "schema": p.Schema}}
	}
	return request{
		path: "/chat/completions", body: body, maxOutput: p.MaxTokens, read: readChat,
		optional: map[string]string{"max_tokens": "max_completion_tokens", "temperature": "", "response_format": ""},
	}
}

type openAIUsage struct {
	Input  int64 `json:"prompt_tokens"`
	Output int64 `json:"completion_tokens"`
}

func readChat(body []byte) (any, tokens, error) {
	var c struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
		Usage openAIUsage
	}
	if json.Unmarshal(body, &c) != nil || len(c.Choices) == 0 {
		return nil, tokens{}, errUnreadable
	}
	choice := c.Choices[0]
	if choice.Message.Refusal != "" {
		choice.FinishReason = "refusal"
	}
	return choice.Message.Content, tokens{c.Usage.Input, c.Usage.Output}, whole(choice.Message.Content, choice.FinishReason)
}

func embeddings(id string, texts []string) request {
	return request{
		path: "/embeddings", body: map[string]any{"model": id, "input": texts, "encoding_format": "float"},
		read: func(body []byte) (any, tokens, error) { return readEmbeddings(body, len(texts)) },
	}
}

func readEmbeddings(body []byte, texts int) (any, tokens, error) {
	var e struct {
		Data []struct {
			Index     int
			Embedding []float64
		}
		Usage openAIUsage
	}
	if json.Unmarshal(body, &e) != nil || len(e.Data) != texts {
		return nil, tokens{}, errUnreadable
	}
	took, vectors := tokens{input: e.Usage.Input}, make([][]float64, texts)
	for _, d := range e.Data {
		if d.Index < 0 || d.Index >= texts || vectors[d.Index] != nil || len(d.Embedding) == 0 || len(d.Embedding) != len(e.Data[0].Embedding) {
			return nil, took, errUnreadable
		}
		vectors[d.Index] = d.Embedding
	}
	return vectors, took, nil
}
