package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host"
)

// Serve is the host.Service by which a plugin asks the model.
func (c *Client) Serve(ctx context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
	answer, usage, err := c.answer(ctx, r)
	reply := host.ServiceReply{Tokens: usage.Tokens, Cost: usage.Cost}
	if err != nil {
		return reply, c.failure(err)
	}
	reply.Body, err = json.Marshal(answer)
	return reply, err
}

// failure leaves out the model's name, which the host puts before every message.
func (c *Client) failure(err error) *host.Error {
	code := host.CodePluginError
	if errors.Is(err, ErrBudget) {
		code = host.CodeBudget
	}
	return &host.Error{Code: code, Message: strings.TrimPrefix(err.Error(), "model "+c.model.Name+": ")}
}

func (c *Client) answer(ctx context.Context, r host.ServiceRequest) (any, Usage, error) {
	if r.Op == "embed" {
		var request struct{ Texts []string }
		if err := decode(r.Body, &request); err != nil {
			return nil, Usage{}, err
		}
		vectors, usage, err := c.Embed(ctx, request.Texts)
		return map[string]any{"vectors": vectors}, usage, err
	}
	var p Prompt
	if err := decode(r.Body, &p); err != nil {
		return nil, Usage{}, err
	}
	text, usage, err := c.Complete(ctx, p)
	return map[string]any{"text": text}, usage, err
}

func decode(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("the request to the model is malformed: %w", err)
	}
	return nil
}
