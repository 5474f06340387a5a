// Package modeltest is a loopback server that speaks the wire formats of package
// model. No model is behind it: a test scripts every reply.
package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Request is what the server was asked.
type Request struct {
	Path   string
	Header http.Header
	Body   map[string]any
	// System and User are the text of the prompt, and Texts what is to be embedded.
	System, User string
	Texts        []string
}

// Reply is what a script answers. The zero value is an empty completion.
type Reply struct {
	Text    string
	Vectors [][]float64
	// Truncated and Refused set the reason for stopping.
	Truncated, Refused bool
	// Input and Output are the tokens to report. Zero means 100 and 10.
	Input, Output int64

	// Status, if set, makes the reply an error whose message is Text.
	Status int
	Header map[string]string
	// Raw, if set, is the whole body.
	Raw string
}

// Server serves until its test ends.
type Server struct {
	// URL is what a model's "url" should be.
	URL string

	mu       sync.Mutex
	requests []Request
}

// Start serves a script, which may be called concurrently.
func Start(t testing.TB, script func(Request) Reply) *Server {
	s := new(Server)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, err := read(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		script(request).write(w, request.Path)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns what has been asked so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// content is a string, or Anthropic's list of blocks.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, b := range blocks {
		*c += content(b.Text)
	}
	return nil
}

func read(r *http.Request) (Request, error) {
	request := Request{Path: strings.TrimPrefix(r.URL.Path, "/v1"), Header: r.Header}
	var body struct {
		System   content
		Messages []struct{ Role, Content content }
		Input    []string
	}
	data, err := io.ReadAll(r.Body)
	err = cmp.Or(err, json.Unmarshal(data, &body), json.Unmarshal(data, &request.Body))
	request.System, request.Texts = string(body.System), body.Input
	for _, m := range body.Messages {
		if m.Role == "system" {
			request.System += string(m.Content)
		} else {
			request.User += string(m.Content)
		}
	}
	return request, err
}

type object = map[string]any

func (r Reply) write(w http.ResponseWriter, path string) {
	for name, value := range r.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	if r.Raw != "" {
		_, _ = io.WriteString(w, r.Raw) // the client may have gone
	} else {
		_ = json.NewEncoder(w).Encode(r.body(path))
	}
}

func (r Reply) body(path string) object {
	input, output := cmp.Or(r.Input, 100), cmp.Or(r.Output, 10)
	switch {
	case r.Status != 0:
		return object{"error": object{"message": r.Text}}
	case path == "/embeddings":
		var data []object
		for i, vector := range slices.Backward(r.Vectors) { // the order is not promised
			data = append(data, object{"index": i, "embedding": vector})
		}
		return object{"data": data, "usage": object{"prompt_tokens": input}}
	case path == "/messages":
		return object{
			"content":     []object{{"type": "thinking", "thinking": "not part of the reply"}, {"type": "text", "text": r.Text}},
			"stop_reason": r.reason("end_turn", "max_tokens", "refusal"),
			"usage":       object{"input_tokens": input, "output_tokens": output},
		}
	}
	return object{
		"choices": []object{{"message": object{"content": r.Text, "refusal": nil}, "finish_reason": r.reason("stop", "length", "content_filter")}},
		"usage":   object{"prompt_tokens": input, "completion_tokens": output},
	}
}

func (r Reply) reason(done, truncated, refused string) string {
	switch {
	case r.Truncated:
		return truncated
	case r.Refused:
		return refused
	}
	return done
}
