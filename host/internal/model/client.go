package model

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// Client asks one model. It is safe for concurrent use.
type Client struct {
	model Model
	key   string
	http  *http.Client
	slots chan struct{} // one for each request in flight

	mu        sync.Mutex
	notBefore time.Time       // the endpoint's last Retry-After, which holds for all
	refused   map[string]bool // parameters that the endpoint does not know
}

// NewClient connects to nothing yet. The key, proxy and roots may be empty; the
// environment's proxy is never used.
func NewClient(m Model, key string, proxy *url.URL, roots *x509.CertPool) *Client {
	transport := &http.Transport{
		Proxy:               http.ProxyURL(proxy),
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: m.Concurrency,
		IdleConnTimeout:     time.Minute,
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the key goes nowhere else
	return &Client{
		model: m, key: key, http: &http.Client{Transport: transport, CheckRedirect: stay},
		slots: make(chan struct{}, m.Concurrency), refused: map[string]bool{},
	}
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Complete returns the model's whole reply: one that was cut short or refused is
// an error. The usage counts even then.
func (c *Client) Complete(ctx context.Context, p Prompt) (string, Usage, error) {
	if err := p.check(); err != nil {
		return "", Usage{}, err
	}
	if p.MaxTokens <= 0 || p.MaxTokens > c.model.MaxTokens {
		p.MaxTokens = c.model.MaxTokens
	}
	word := chat
	if c.model.API == Anthropic {
		word = messages
	}
	r := word(c.model.ID, p)
	r.fresh = p.Fresh
	return ask[string](ctx, c, r)
}

// Embed returns a vector for each text, all of one length.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float64, Usage, error) {
	switch {
	case c.model.API == Anthropic:
		return nil, Usage{}, fmt.Errorf("model %s: Anthropic's API has no embeddings: name a model with api: openai", c.model.Name)
	case len(texts) == 0:
		return nil, Usage{}, errors.New("there is no text to embed")
	}
	return ask[[][]float64](ctx, c, embeddings(c.model.ID, texts))
}

// request is one question, in an API's own terms.
type request struct {
	path   string
	header map[string]string
	body   map[string]any
	// optional maps each parameter that some endpoints refuse to the one that they
	// want instead, or to "" if it can be left out.
	optional  map[string]string
	maxOutput int64
	fresh     bool // it passes the cache by
	// read returns the answer in a response, and the tokens that it reports.
	read func(body []byte) (any, tokens, error)
}

// ask answers from the cache if it can.
func ask[T any](ctx context.Context, c *Client, r request) (answer T, usage Usage, err error) {
	run := RunOf(ctx)
	if run == nil {
		return answer, usage, fmt.Errorf("model %s: %w: the request belongs to no run", c.model.Name, ErrBudget)
	}
	body, err := json.Marshal(r.body)
	if err != nil {
		return answer, usage, err
	}
	var key string
	if !r.fresh {
		key = cacheKey(ctx, c.model.URL+r.path, body)
	}
	var kept cached[T]
	if data, ok := run.lookUp(ctx, key); ok && json.Unmarshal(data, &kept) == nil {
		run.noteCached()
		return kept.Answer, c.model.Price.of(tokens{kept.Input, kept.Output}), nil
	}
	last, usage, err := c.persist(ctx, run, r)
	if err != nil {
		err = fmt.Errorf("model %s: %w", c.model.Name, err)
		run.noteFault(err)
		return answer, usage, err
	}
	kept = cached[T]{last.answer.(T), last.took.input, last.took.output}
	data, _ := json.Marshal(kept) // it came from JSON
	run.keep(ctx, key, data)
	return kept.Answer, usage, nil
}

// cached keeps the tokens, so that a call weighs the same whether or not the run
// had to pay for it: a ceiling on cost must not depend on the cache.
type cached[T any] struct {
	Answer T     `json:"answer"`
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}
