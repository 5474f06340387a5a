// Package model asks language models, over Anthropic's Messages or any endpoint
// that speaks OpenAI's chat completions and embeddings.
//
// The key stays in this process. Every request is paid for by the [Run] of its
// context, before it is sent.
package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// API is a wire format.
type API string

// The wire formats.
const (
	Anthropic API = "anthropic"
	OpenAI    API = "openai"
)

// Model is a model as the operator names it.
type Model struct {
	Name string
	API  API
	// URL is where the API's paths start, as in https://api.openai.com/v1.
	URL string
	// ID is what the endpoint calls the model.
	ID    string
	Price Price
	// MaxTokens is the longest reply that may be asked for, and the default.
	MaxTokens int64
	// Timeout bounds one attempt, and Retries the attempts after the first.
	Timeout time.Duration
	Retries int
	// Concurrency bounds the requests in flight.
	Concurrency int
}

// Price is money for a million tokens.
type Price struct{ Input, Output float64 }

// Usage is what requests took.
type Usage struct {
	Tokens int64   `json:"tokens"`
	Cost   float64 `json:"cost"`
}

func (u Usage) plus(v Usage) Usage { return Usage{u.Tokens + v.Tokens, u.Cost + v.Cost} }

func (p Price) of(t tokens) Usage {
	return Usage{t.input + t.output, (float64(t.input)*p.Input + float64(t.output)*p.Output) / 1e6}
}

type tokens struct{ input, output int64 }

// Prompt asks for a completion. Its JSON is what a plugin sends.
type Prompt struct {
	System   string    `json:"system,omitempty"`
	Messages []Message `json:"messages"`
	// MaxTokens is held to the model's, which zero also means.
	MaxTokens   int64    `json:"max_tokens,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	// Schema asks for JSON of that shape. Not every endpoint obeys it.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Fresh neither reads nor writes the run's cache, for a prompt that is asked
	// again in the hope of another reply.
	Fresh bool `json:"-"`
}

// Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"` // "user" or "assistant"
	Content string `json:"content"`
}

func (p Prompt) hasSchema() bool { return len(p.Schema) > 0 && string(p.Schema) != "null" }

func (p Prompt) check() error {
	if i := slices.IndexFunc(p.Messages, func(m Message) bool { return m.Role != "user" && m.Role != "assistant" }); i >= 0 {
		return fmt.Errorf(`message %d has the role %.40q: use "user" or "assistant", and put instructions in "system"`, i+1, p.Messages[i].Role)
	}
	if len(p.Messages) == 0 {
		return errors.New("the prompt has no messages")
	}
	return nil
}

// Errors to test for. Any other is a [ReplyError], or the fault of the request.
var (
	// ErrBudget is a request that was not sent, because its run could not pay.
	ErrBudget = errors.New("the run's budget is spent")
	// ErrUnavailable is an endpoint that gave no answer, whatever it was asked.
	ErrUnavailable = errors.New("unavailable")
)
