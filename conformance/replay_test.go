package conformance

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

func TestReplay(t *testing.T) {
	const secret = "hunter2hunter2"
	server := newEchoServer(t, httptest.NewServer)
	url := server.URL
	p := modes[0].load(t, goPlugin(t, "reach"), host.Spec{Grants: host.Grants{
		HTTP:    []string{server.address()},
		Secrets: []host.Secret{{Host: server.address(), Value: secret}},
		Tools:   map[string]host.Service{"echo": echoing},
		Models:  map[string]host.Service{"m": replying(`{"text":"live"}`, nil)},
	}})
	tape := []host.Recording{
		{URL: url + "/poll", Status: 503, Body: []byte("busy")},
		{URL: url + "/poll", Body: []byte("ready")},
		{Method: "post", URL: url + "/find", Body: []byte("any")},
		{Method: "POST", URL: url + "/find", Request: []byte(`{"a": 1.0, "b": 2}`), Body: []byte("this")},
		{URL: url + "/old", Status: 301, Headers: map[string]string{"location": "/new"}},
		{URL: url + "/new", Headers: map[string]string{"Content-Encoding": "gzip"}, Body: []byte("key " + secret)},
		{URL: url + "/away", Status: 302, Headers: map[string]string{"Location": "http://localhost:1/"}},
		{URL: "http://localhost:1/"},
		{URL: url + "/down", Error: "connection reset"},
		{Tool: "echo", Request: []byte(`{"n":1}`), Body: []byte(`"first"`)},
		{Tool: "echo", Request: []byte(`{"n": 1e0}`), Error: "second"},
		{Tool: "other", Body: []byte("1")},
	}
	only := &host.CallOptions{Replay: tape, ReplayOnly: true}

	for range 2 { // each call starts at the beginning
		result := wantResults(t, p, only, "503 busy|200 ready|200 ready", "GET "+url+"/poll", "GET "+url+"/poll", "GET "+url+"/poll")
		if !result.Trace[0].Failed || result.Trace[1].Failed || result.Trace[1].Captured {
			t.Errorf("trace: %+v", result.Trace)
		}
	}
	result := wantResults(t, p, only, "200 this|200 any", "POST "+url+`/find {"b":2,"a":1}`, "POST "+url+"/find text")
	if !result.Trace[0].Captured {
		t.Errorf("a replayed write is not marked as captured: %+v", result.Trace)
	}
	wantResults(t, p, only, "200 key [secret]", "GET "+url+"/old")
	wantResults(t, p, only, "error: GET "+url+"/down: connection reset", "GET "+url+"/down")
	wantResults(t, p, only, `"first"|error: tool echo: second|live`, `call echo {"n":1}`, `call echo {"n":1}`, "complete m hi")
	wantResults(t, p, &host.CallOptions{Replay: tape, Offline: true}, "503 busy|denied", "GET "+url+"/poll", "GET "+url+"/")

	t.Run("a recording is no grant", func(t *testing.T) {
		wantResults(t, p, only, "denied|denied", "GET "+url+"/away", "call other {}")
	})
	unrecorded := []string{"GET " + url + "/", "PUT " + url + "/find", `call echo {"n":2}`}
	t.Run("the unrecorded is refused", func(t *testing.T) {
		result := wantResults(t, p, only, "denied|denied|denied", unrecorded...)
		for i, e := range result.Trace {
			if !e.Denied || !strings.Contains(e.Detail, "`unrecorded: read`") || strings.Contains(e.Detail, "other arguments") != (i == 2) {
				t.Errorf("denial: %+v", e)
			}
		}
	})
	t.Run("or goes on as in any dry run", func(t *testing.T) {
		wantResults(t, p, &host.CallOptions{Replay: tape}, `200 GET [secret] |200 {}|{"n":2}`, unrecorded...)
	})
	if server.posts.Load() != 0 {
		t.Error("a write got through")
	}
}
