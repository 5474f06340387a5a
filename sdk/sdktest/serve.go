package sdktest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/airlock/airlock/sdk"
	"github.com/airlock/airlock/sdk/internal/native"
)

// server is a Host as package sdk sees it.
type server struct{ h *Host }

func (s server) record(e sdk.Event) {
	s.h.mu.Lock()
	defer s.h.mu.Unlock()
	s.h.trace = append(s.h.trace, e)
}

// deny records an operation that needs a field of Host.
func (s server) deny(e sdk.Event, field string) error {
	e.Denied, e.Detail = true, "set "+field+" of the sdktest.Host"
	s.record(e)
	return fmt.Errorf("%s %w: %s", strings.TrimSpace(e.Op+" "+e.Target), sdk.ErrDenied, e.Detail)
}

// answer records the end of a request to a model or tool, and encodes the reply.
func (s server) answer(e sdk.Event, reply any, err error) ([]byte, error) {
	e.Failed = err != nil
	if s.record(e); e.Failed {
		return nil, err
	}
	return json.Marshal(reply)
}

func (s server) Config(key string) (string, bool) {
	value := s.h.Config[key]
	return value, value != "" // Extism cannot tell an empty value from none
}

func (s server) Log(message string) {
	s.h.t.Log(message)
	s.record(sdk.Event{Kind: "log", Op: "info", Detail: message})
}

func (s server) Step(name string, value []byte) {
	s.record(sdk.Event{Kind: "step", Target: name, Detail: string(value)})
}

func (s server) GetState(key string) (value []byte, err error) {
	err = s.useState(sdk.Event{Op: "get", Target: key}, func() { value = bytes.Clone(s.h.State[key]) })
	return value, err
}

func (s server) SetState(key string, value []byte) error {
	if len(value) == 0 {
		return s.useState(sdk.Event{Op: "delete", Target: key}, func() { delete(s.h.State, key) })
	}
	e := sdk.Event{Op: "set", Target: key, Detail: fmt.Sprintf("%d bytes", len(value))}
	return s.useState(e, func() { s.h.State[key] = bytes.Clone(value) })
}

func (s server) useState(e sdk.Event, use func()) error {
	if e.Kind = "state"; s.h.State == nil {
		return s.deny(e, "State")
	}
	s.record(e)
	s.h.mu.Lock()
	defer s.h.mu.Unlock()
	use()
	return nil
}

func (s server) HTTP(r native.Request) (native.Response, error) {
	r.Method = strings.ToUpper(cmp.Or(r.Method, "GET"))
	e := sdk.Event{Kind: "http", Op: r.Method, Target: r.URL}
	if s.h.HTTP == nil {
		return native.Response{}, s.deny(e, "HTTP")
	}
	given, err := s.h.HTTP(sdk.Request(r))
	if err != nil {
		e.Failed, e.Detail = true, err.Error()
		s.record(e)
		return native.Response{}, err
	}
	response := native.Response{Status: cmp.Or(given.Status, 200), Headers: map[string]string{}, Body: given.Body}
	for name, value := range given.Headers {
		response.Headers[strings.ToLower(name)] = value
	}
	e.Failed = response.Status >= 400
	e.Detail = fmt.Sprintf("status %d, sent %d bytes, received %d bytes", response.Status, len(r.Body), len(response.Body))
	s.record(e)
	return response, nil
}

func (s server) Complete(model string, body []byte) ([]byte, error) {
	e := sdk.Event{Kind: "model", Op: "complete", Target: model}
	if s.h.Complete == nil {
		return nil, s.deny(e, "Complete")
	}
	prompt := sdk.Prompt{Model: model}
	if err := json.Unmarshal(body, &prompt); err != nil {
		return nil, err
	}
	text, err := s.h.Complete(prompt)
	return s.answer(e, map[string]string{"text": text}, err)
}

func (s server) Embed(model string, body []byte) ([]byte, error) {
	e := sdk.Event{Kind: "model", Op: "embed", Target: model}
	if s.h.Embed == nil {
		return nil, s.deny(e, "Embed")
	}
	var request struct{ Texts []string }
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	vectors, err := s.h.Embed(model, request.Texts)
	return s.answer(e, map[string][][]float64{"vectors": vectors}, err)
}

func (s server) CallTool(name string, args []byte) ([]byte, error) {
	e := sdk.Event{Kind: "tool", Op: "call", Target: name, Detail: string(args)}
	tool := s.h.Tools[name]
	if tool == nil {
		return nil, s.deny(e, fmt.Sprintf("Tools[%q]", name))
	}
	result, err := tool(args)
	return s.answer(e, result, err)
}
