package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
)

// NewCase is a case to be written.
type NewCase struct {
	ID              string
	Input, Expected json.RawMessage
	Tags            []string
	Added           time.Time
	// Recorded is written without its Set-Cookie headers, since a corpus is shared.
	Recorded []host.Recording
}

type writtenCase struct {
	ID       string             `json:"id"`
	Input    json.RawMessage    `json:"input"`
	Expected json.RawMessage    `json:"expected"`
	Tags     []string           `json:"tags,omitempty"`
	Added    string             `json:"added"`
	Recorded []writtenRecording `json:"recorded,omitempty"`
}

type writtenRecording struct {
	HTTP    string            `json:"http,omitempty"`
	Request string            `json:"request,omitempty"`
	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Binary  []byte            `json:"body_base64,omitempty"`

	Tool   string          `json:"tool,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`

	Error string `json:"error,omitempty"`
}

func (c NewCase) line() ([]byte, error) {
	written := writtenCase{ID: c.ID, Input: c.Input, Expected: c.Expected, Tags: c.Tags, Added: c.Added.Format(time.DateOnly)}
	for _, r := range c.Recorded {
		written.Recorded = append(written.Recorded, writeRecording(r))
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(written)
	return bytes.TrimSpace(line.Bytes()), err
}

// writeRecording leaves out a request that the format cannot spell, so that any matches.
func writeRecording(r host.Recording) writtenRecording {
	w := writtenRecording{Tool: r.Tool, Error: r.Error}
	if r.Tool != "" {
		if jsonx.Check(r.Request) == nil {
			w.Args = r.Request
		}
		if r.Error == "" {
			w.Result = r.Body
		}
		return w
	}
	w.HTTP = cmp.Or(r.Method, http.MethodGet) + " " + r.URL
	if utf8.Valid(r.Request) {
		w.Request = string(r.Request)
	}
	if r.Error != "" {
		return w
	}
	w.Status, w.Headers, w.Binary = r.Status, maps.Clone(r.Headers), r.Body
	maps.DeleteFunc(w.Headers, func(name, _ string) bool { return http.CanonicalHeaderKey(name) == "Set-Cookie" })
	if utf8.Valid(r.Body) {
		w.Body, w.Binary = string(r.Body), nil
	}
	return w
}
