package hypermcp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
)

var outputs = map[string]string{ // a result, and what it wraps
	`{"content":[]}`: ``,
	`{"content":[{"type":"text","text":"a","annotations":null,"mimeType":"text/plain"}],"isError":null}`: `a`,
	`{"content":[{"type":"text","text":""}],"structuredContent":null}`:                                   ``,
	`{"content":[{"type":"text","text":"a"}],"structuredContent": {"n":12345678901234567890}}`:           `{"n":12345678901234567890}`,
	`{"content":[{"type":"audio","data":"AA==","mimeType":"audio/wav"},{"type":"text","text":"a"}]}`:     `a`,
	`{"content":[{"type":"image","data":"AA==","mimeType":"image/png","extra":1}]}`:                      `[{"type":"image","mimeType":"image/png","data":"AA=="}]`,
	`{"content":[{"type":"resource","resource":{"uri":"a:b","text":""}}]}`:                               `[{"type":"resource","resource":{"uri":"a:b","blob":""}}]`,
}

func TestAResultIsUnwrapped(t *testing.T) {
	for result, want := range outputs {
		if r, err := ParseResult([]byte(result)); err != nil || string(r.Output()) != want {
			t.Errorf("%s: got %+v, %v, want %s", result, r, err, want)
		}
	}
}

func TestAMalformedResultIsRefused(t *testing.T) {
	item := func(content string) string { return `{"content":[` + content + `]}` }
	for result, want := range map[string]string{
		`hello`:                          "invalid JSON",
		`[]`:                             "it cannot be a JSON array",
		`{"answer":1}`:                   "neither content nor",
		`{"content":"hi"}`:               "cannot be a JSON string",
		`{"structuredContent":[1]}`:      "not an object",
		`{"content":[],"isError":"yes"}`: "cannot be a JSON string",

		item(`null`): "not a type of content",
		item(`{"type":"tool_use","id":"1","name":"rm"}`):    "not a type of content",
		item(`{"type":"text"}`):                             `needs "text"`,
		item(`{"type":"text","text":1}`):                    "malformed",
		item(`{"type":"image","data":"AA=="}`):              `needs "mimeType"`,
		item(`{"type":"image","data":"!","mimeType":"a"}`):  "base64",
		item(`{"type":"resource","resource":{"text":"a"}}`): `needs "uri"`,

		item(`{"type":"resource_link","uri":"a:b","name":"a","icons":[{}]}`):        "an icon",
		item(`{"type":"text","text":"a","annotations":{"priority":2}}`):             "priority",
		item(`{"type":"text","text":"a","annotations":{"audience":["system"]}}`):    "audience",
		item(`{"type":"text","text":"a","annotations":{"lastModified":"Tuesday"}}`): "lastModified",
	} {
		if _, err := ParseResult([]byte(result)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", result, err, want)
		}
	}
}

func TestALogIsBounded(t *testing.T) {
	var said transcript
	ctx := said.into(t.Context())
	trace := make([]host.Event, 1000)
	for i := range trace {
		trace[i] = host.Event{Kind: "func", Target: "notify_logging_message"}
		if err := logMessage(ctx, []byte(strings.Repeat("x", 5000))); err != nil {
			t.Fatal(err)
		}
	}
	said.annotate(trace)
	if len(trace[0].Detail) != maxLine || trace[maxTranscript/maxLine].Kind != "func" {
		t.Errorf("the first line has %d bytes, and the one past the limit is %.40v", len(trace[0].Detail), trace[maxTranscript/maxLine])
	}
}

// FuzzParse requires that what passes can be sent on, and passes again.
func FuzzParse(f *testing.F) {
	for result := range outputs {
		f.Add([]byte(result))
	}
	f.Add([]byte(`{"tools":[{"name":"a","inputSchema":{"properties":{}},"outputSchema":null}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if tools, err := parseList(data); err == nil {
			if _, err := json.Marshal(tools); err != nil {
				t.Fatal(err)
			}
		}
		r, err := ParseResult(data)
		if err != nil || len(r.Content) == 0 {
			return
		}
		sent, err := json.Marshal(map[string]any{"content": r.Content})
		if _, again := ParseResult(sent); err != nil || again != nil {
			t.Fatalf("%s: %v, %v", sent, err, again)
		}
	})
}
