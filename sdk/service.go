package sdk

import (
	"encoding/json"
	"fmt"
)

// A Prompt asks a model for its next message.
type Prompt struct {
	// Model is a name under allow.models. Empty means the only one granted.
	Model    string    `json:"-"`
	System   string    `json:"system,omitempty"`
	Messages []Message `json:"messages"`
	// MaxTokens bounds the reply. Zero leaves it to the host.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Temperature is set with new(0.0). Nil leaves it to the model.
	Temperature *float64 `json:"temperature,omitempty"`
	// Schema is a JSON Schema that the reply is asked to follow.
	Schema json.RawMessage `json:"schema,omitempty"`
}

// A Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"` // "user" or "assistant"
	Content string `json:"content"`
}

// Complete returns a model's reply. One that was cut short or refused is an
// error. The host holds the key and keeps the budget. Complete is Airlock's own,
// like [Step].
func Complete(p Prompt) (string, error) {
	var reply struct{ Text string }
	err := ask(complete, p.Model, &p, &reply)
	return reply.Text, err
}

// Embed returns a vector for each text, in order. The model is named as in a
// [Prompt]. Embed is Airlock's own, like [Step].
func Embed(model string, texts ...string) ([][]float64, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	var reply struct{ Vectors [][]float64 }
	if err := ask(embedTexts, model, map[string][]string{"texts": texts}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Vectors) != len(texts) {
		return nil, fmt.Errorf("the model gave %d vectors for %d texts", len(reply.Vectors), len(texts))
	}
	return reply.Vectors, nil
}

// CallTool calls a tool under allow.tools, and decodes its result into result,
// unless that is nil. Nil args are no arguments. CallTool is Airlock's own, like
// [Step].
func CallTool(name string, args, result any) error {
	if args == nil {
		args = struct{}{}
	}
	return ask(callTool, name, args, result)
}

// ask takes the host's function as an argument, so that a plugin imports only
// those that it uses.
func ask(send func(name string, body []byte) ([]byte, error), name string, request, reply any) error {
	body, err := marshal(request)
	if err != nil {
		return fmt.Errorf("encode request: %w", err)
	}
	if body, err = send(name, body); err != nil || reply == nil {
		return err
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return fmt.Errorf("decode reply: %w", err)
	}
	return nil
}
