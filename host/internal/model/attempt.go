package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
)

const (
	maxResponse = 32 << 20
	// framing allows for the tokens that an endpoint wraps a prompt in.
	framing = 512
)

// attempt is what came of sending a request once.
type attempt struct {
	answer any
	took   tokens
	err    error

	retry   bool // the same request may yet succeed
	told    bool // the endpoint said when to retry
	adapted bool // it refused a parameter, which the next attempt will not have
}

// pay makes one attempt, if the run can pay for the worst case. No tokeniser is
// needed for that: a token holds at least a byte.
//
// Where the endpoint does not say what an attempt took, the charge is an estimate
// of the prompt if it was turned away, and otherwise the worst case.
func (c *Client) pay(ctx context.Context, run *Run, r request) (attempt, error) {
	sent := c.adapt(r)
	body, err := json.Marshal(sent)
	if err != nil {
		return attempt{}, err
	}
	most := tokens{int64(len(body)) + framing, r.maxOutput}
	settle, err := run.reserve(ctx, c.model.Price.of(most))
	if err != nil {
		return attempt{}, err
	}
	a, turnedAway := c.send(ctx, r, sent, body)
	switch {
	case turnedAway:
		a.took = tokens{input: int64(len(body)+3) / 4}
	case a.took.input <= 0 || a.took.output < 0 || max(a.took.input, a.took.output) > 1<<40:
		a.took = most
	}
	settle(c.model.Price.of(a.took))
	return a, nil
}

func (c *Client) send(ctx context.Context, r request, sent map[string]any, body []byte) (a attempt, turnedAway bool) {
	response, err := c.post(ctx, r, body)
	if errors.Is(err, context.Canceled) {
		return attempt{err: err}, false
	} else if err != nil {
		failed, ok := errors.AsType[*net.OpError](err)
		return attempt{err: fmt.Errorf("%w: %s", ErrUnavailable, c.scrub(err.Error())), retry: true}, ok && failed.Op == "dial"
	}
	status, data := response.status, response.body
	if status == http.StatusOK {
		if a.answer, a.took, a.err = r.read([]byte(c.scrub(string(data)))); errors.Is(a.err, errUnreadable) {
			a.err = fmt.Errorf("%w: %s%s answered %q, %w", ErrUnavailable, c.model.URL, r.path, c.complaint(data), a.err)
		}
		return a, false
	}
	complaint := c.complaint(data)
	a.err = fmt.Errorf("%s%s answered %d: %q", c.model.URL, r.path, status, complaint)
	if status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity {
		a.adapted = c.learn(r, sent, complaint)
		return a, true
	}
	a.err = fmt.Errorf("%w: %w", ErrUnavailable, a.err)
	if a.retry = status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500; a.retry {
		a.told = c.heed(response.header)
	}
	return a, true
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) post(ctx context.Context, r request, body []byte) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.model.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.model.URL+r.path, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "airlock")
	for name, value := range r.header {
		req.Header.Set(name, value)
	}
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	if c.key != "" && c.model.API == Anthropic { // as gateways of its earlier version expect
		req.Header.Set("X-Api-Key", c.key)
	}
	answer, err := c.http.Do(req)
	if err != nil {
		return response{}, err
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(io.LimitReader(answer.Body, maxResponse+1))
	if len(data) > maxResponse {
		err = fmt.Errorf("its response is over the limit of %d MiB", maxResponse>>20)
	}
	return response{answer.StatusCode, answer.Header, data}, err
}

// adapt returns a request's body without what the endpoint has refused.
func (c *Client) adapt(r request) map[string]any {
	body := maps.Clone(r.body)
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, instead := range r.optional {
		if value, ok := body[name]; ok && c.refused[name] {
			if delete(body, name); instead != "" {
				body[instead] = value
			}
		}
	}
	return body
}

// learn notes the optional parameter that a complaint is about, if there is one.
func (c *Client) learn(r request, sent map[string]any, complaint string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, instead := range r.optional {
		if _, ok := sent[name]; ok && strings.Contains(complaint, name) && strings.Contains(complaint, instead) && strings.Contains(strings.ToLower(complaint), "support") {
			c.refused[name] = true
			return true
		}
	}
	return false
}

// complaint finds the message in the body of an error.
func (c *Client) complaint(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message string }
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat) // what does not fit stays empty
	return fmt.Sprintf("%.300s", c.scrub(strings.TrimSpace(cmp.Or(nested.Error.Message, flat.Error, flat.Message, string(body)))))
}

// scrub hides the key from an endpoint that echoes it. A short one is a
// placeholder, such as "ollama", that a reply may have for other reasons.
func (c *Client) scrub(text string) string {
	if len(c.key) < 12 {
		return text
	}
	return strings.ReplaceAll(text, c.key, "[secret]")
}
