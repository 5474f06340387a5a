package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/model/modeltest"
)

const testKey = "sk-test-0123456789"

type memoryCache struct{ sync.Map }

func (c *memoryCache) Get(_ context.Context, key string) ([]byte, bool) {
	value, ok := c.Load(key)
	data, _ := value.([]byte)
	return data, ok
}

func (c *memoryCache) Put(_ context.Context, key string, value []byte) { c.Store(key, value) }

func client(t *testing.T, api API, url string) *Client {
	c := NewClient(Model{
		Name: "m", API: api, URL: url, ID: "id", Price: Price{1, 10}, MaxTokens: 50, Timeout: time.Minute, Retries: 2, Concurrency: 8,
	}, testKey, nil, nil)
	t.Cleanup(c.Close)
	return c
}

// scripted answers with the replies in turn, and then with the last again.
func scripted(t *testing.T, api API, replies ...modeltest.Reply) (*Client, *modeltest.Server) {
	var n atomic.Int64
	server := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return replies[min(int(n.Add(1)), len(replies))-1] })
	return client(t, api, server.URL), server
}

func rich(t *testing.T) (context.Context, *Run) {
	run := &Run{Budget: Usage{1e9, 1e3}}
	return run.In(t.Context()), run
}

func say(text string) Prompt { return Prompt{Messages: []Message{{"user", text}}} }

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func TestWireFormats(t *testing.T) {
	prompt := Prompt{System: "s", Messages: []Message{{"user", "u"}}, MaxTokens: 99, Temperature: new(0.0), Schema: []byte(`{"type":"object"}`)}
	for api, want := range map[API]string{
		Anthropic: `/messages {"max_tokens":50,"messages":[{"content":[{"text":"u","type":"text"}],"role":"user"}],"model":"id",` +
			`"output_config":{"format":{"schema":{"type":"object"},"type":"json_schema"}},"system":[{"text":"s","type":"text"}]}`,
		OpenAI: `/chat/completions {"max_tokens":50,"messages":[{"content":"s","role":"system"},{"content":"u","role":"user"}],"model":"id",` +
			`"response_format":{"json_schema":{"name":"reply","schema":{"type":"object"}},"type":"json_schema"},"temperature":0}`,
	} {
		c, server := scripted(t, api, modeltest.Reply{Text: "hello"})
		ctx, run := rich(t)
		text, usage, err := c.Complete(ctx, prompt)
		if text != "hello" || usage != (Usage{110, 0.0002}) || err != nil || run.Spent() != (Spent{1, 0, 110, 0.0002}) {
			t.Errorf("%s: got %q, %v, %v, and spent %v", api, text, usage, err, run.Spent())
		}
		sent := server.Requests()[0]
		if body, _ := json.Marshal(sent.Body); sent.Path+" "+string(body) != want {
			t.Errorf("%s: sent %s %s", api, sent.Path, body)
		}
		if sent.Header.Get("Authorization") != "Bearer "+testKey || (sent.Header.Get("Anthropic-Version") != "") != (api == Anthropic) {
			t.Errorf("%s: sent the headers %v", api, sent.Header)
		}
	}
}

func TestOnlyAWholeReplyIsAnAnswer(t *testing.T) {
	for _, api := range []API{Anthropic, OpenAI} {
		for want, reply := range map[string]modeltest.Reply{
			"cut short": {Text: "Th", Truncated: true}, "refused": {Text: "No.", Refused: true}, "empty": {Text: " "},
			"not in the format": {Raw: "<html>"}, `400: "too long"`: {Status: 400, Text: "too long"}, `401: "bad key [secret]"`: {Status: 401, Text: "bad key " + testKey},
		} {
			c, server := scripted(t, api, reply)
			ctx, run := rich(t)
			run.Cache = new(memoryCache)
			for range 2 {
				text, usage, err := c.Complete(ctx, say("q"))
				if wantError(t, err, want); text != "" || usage.Tokens == 0 {
					t.Errorf("%s: got %q for %v", want, text, usage)
				}
			}
			outage := reply.Status == 401 || reply.Raw != ""
			if n, _ := run.Faults(); len(server.Requests()) != 2 || (n == 2) != outage {
				t.Errorf("%s: %d requests and %d faults", want, len(server.Requests()), n)
			}
		}
	}
}

func TestRetriesAreBoundedAndCharged(t *testing.T) {
	busy := modeltest.Reply{Status: 429, Header: map[string]string{"Retry-After": "0"}}
	c, _ := scripted(t, OpenAI, busy, busy, modeltest.Reply{Text: "ok"})
	ctx, run := rich(t)
	if text, usage, err := c.Complete(ctx, say("q")); text != "ok" || usage.Tokens <= 110 || run.Spent().Requests != 3 || run.Spent().Tokens != usage.Tokens {
		t.Errorf("got %q, %v, %v, and spent %v", text, usage, err, run.Spent())
	}
	c, server := scripted(t, OpenAI, busy)
	if _, _, err := c.Complete(ctx, say("q")); !errors.Is(err, ErrUnavailable) || len(server.Requests()) != 3 {
		t.Errorf("got %v after %d requests", err, len(server.Requests()))
	}
}

func TestALongRetryAfterHoldsForEveryRequest(t *testing.T) {
	for _, after := range []string{"3600", "1e300", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		c, server := scripted(t, Anthropic, modeltest.Reply{Status: 529, Header: map[string]string{"Retry-After": after}})
		ctx, _ := rich(t)
		for _, q := range []string{"a", "b"} {
			_, _, err := c.Complete(ctx, say(q))
			wantError(t, err, "asks for no requests in the next")
		}
		if n := len(server.Requests()); n != 1 {
			t.Errorf("Retry-After %s: %d requests", after, n)
		}
	}
}

func TestAStormStaysInBudget(t *testing.T) {
	for _, budget := range []Usage{{5000, 1e3}, {1e9, 0.01}} {
		var n atomic.Int64
		server := modeltest.Start(t, func(modeltest.Request) modeltest.Reply {
			if n.Add(1)%3 == 0 {
				return modeltest.Reply{Status: 500, Header: map[string]string{"Retry-After": "0"}}
			}
			return modeltest.Reply{Text: "ok"}
		})
		c, run := client(t, OpenAI, server.URL), &Run{Budget: budget}
		var all sync.WaitGroup
		for i := range 300 {
			all.Go(func() { _, _, _ = c.Complete(run.In(t.Context()), say(fmt.Sprint(i))) })
		}
		all.Wait()
		spent := run.Spent()
		used := max(float64(spent.Tokens)/float64(budget.Tokens), spent.Cost/budget.Cost)
		if used > 1 || used < 0.8 || spent.Requests != n.Load() {
			t.Errorf("spent %v of %v, and the server saw %d requests", spent, budget, n.Load())
		}
		reply, err := c.Serve(run.In(t.Context()), host.ServiceRequest{Op: "complete", Body: []byte(`{"messages":[{"role":"user","content":"one more"}]}`)})
		if failure, ok := errors.AsType[*host.Error](err); !ok || failure.Code != host.CodeBudget || reply.Tokens != 0 {
			t.Errorf("past the budget: %v, %v", reply, err)
		}
	}
}

func TestSilenceCostsTheWorstCase(t *testing.T) {
	release := make(chan struct{})
	server := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { <-release; return modeltest.Reply{} })
	defer close(release)
	ctx, run := rich(t)
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	_, _, err := client(t, OpenAI, server.URL).Complete(ctx, say("q"))
	if n, _ := run.Faults(); !errors.Is(err, ErrUnavailable) || n != 1 || len(server.Requests()) == 1 && run.Spent().Tokens < framing+50 {
		t.Errorf("got %v, %d faults, and spent %v", err, n, run.Spent())
	}
}

func TestCache(t *testing.T) {
	c, _ := scripted(t, OpenAI, modeltest.Reply{Text: "1"}, modeltest.Reply{Text: "2"}, modeltest.Reply{Text: "3"}, modeltest.Reply{Text: "4"})
	ctx, run := rich(t)
	run.Cache = new(memoryCache)
	var got string
	ask := func(ctx context.Context, q string) {
		text, usage, err := c.Complete(ctx, say(q))
		if got += text; err != nil || usage.Tokens != 110 {
			t.Errorf("%v, %v", usage, err)
		}
	}
	ask(ctx, "a")
	ask(ctx, "b")
	revocable, revoke := Revocable(ctx)
	ask(revocable, "a")
	revoke()
	ask(ctx, "a")
	ask(ctx, "b")
	run.Refresh = true
	ask(ctx, "b")
	if spent := run.Spent(); got != "121324" || spent.Cached != 2 || spent.Tokens != 440 {
		t.Errorf("got %s, and spent %v", got, spent)
	}
}

func TestRefusedParametersAreAdapted(t *testing.T) {
	server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Body["max_tokens"] != nil:
			return modeltest.Reply{Status: 400, Text: "max_tokens is not supported: use max_completion_tokens"}
		case r.Body["temperature"] != nil:
			return modeltest.Reply{Status: 400, Text: "Unsupported value for temperature"}
		}
		return modeltest.Reply{Text: fmt.Sprint(r.Body["max_completion_tokens"])}
	})
	c, p := client(t, OpenAI, server.URL), say("q")
	ctx, _ := rich(t)
	p.Temperature = new(0.0)
	for _, requests := range []int{3, 4} {
		if text, _, err := c.Complete(ctx, p); text != "50" || len(server.Requests()) != requests {
			t.Errorf("got %q, %v after %d requests", text, err, len(server.Requests()))
		}
	}
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	c, _ := scripted(t, OpenAI, modeltest.Reply{Status: 307, Header: map[string]string{"Location": elsewhere.URL}})
	ctx, _ := rich(t)
	_, _, err := c.Complete(ctx, say("q"))
	wantError(t, err, "answered 307")
}

func TestEmbed(t *testing.T) {
	want := [][]float64{{1, 0}, {0.5, 2}}
	c, _ := scripted(t, OpenAI, modeltest.Reply{Vectors: want}, modeltest.Reply{Vectors: want[:1]}, modeltest.Reply{Vectors: [][]float64{{1}, {1, 2}}})
	ctx, _ := rich(t)
	if got, usage, err := c.Embed(ctx, []string{"a", "b"}); !reflect.DeepEqual(got, want) || usage.Tokens != 100 {
		t.Errorf("got %v, %v, %v", got, usage, err)
	}
	for range 2 {
		_, _, err := c.Embed(ctx, []string{"a", "b"})
		wantError(t, err, "not in the format")
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	c, server := scripted(t, Anthropic, modeltest.Reply{Text: "ok"})
	ctx, _ := rich(t)
	for body, want := range map[string]string{`{}`: "no messages", `{"prompt":"x"}`: "unknown field", `{"messages":[{"role":"system"}]}`: `role "system"`} {
		_, err := c.Serve(ctx, host.ServiceRequest{Op: "complete", Body: []byte(body)})
		wantError(t, err, want)
	}
	_, _, err := c.Embed(ctx, []string{"a"})
	wantError(t, err, "has no embeddings")
	_, _, err = c.Complete(t.Context(), say("q"))
	if wantError(t, err, "no run"); len(server.Requests()) > 0 {
		t.Error("a request was sent")
	}
}

func FuzzReplies(f *testing.F) {
	f.Add([]byte(`{"content":[{"type":"text","text":"a"}],"stop_reason":"end_turn","choices":[{"message":{"content":"a"},"finish_reason":"stop"}],"data":[{"index":0,"embedding":[1]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, read := range []func([]byte) (any, tokens, error){readMessage, readChat} {
			if text, _, err := read(body); err == nil && strings.TrimSpace(text.(string)) == "" {
				t.Error("an empty reply was accepted")
			}
		}
		if vectors, _, err := readEmbeddings(body, 1); err == nil && math.IsNaN(vectors.([][]float64)[0][0]) {
			t.Error("NaN was accepted")
		}
	})
}

func TestARefusalNamesWhatSetTheLimitAndLeavesTheModelToTheHost(t *testing.T) {
	c, _ := scripted(t, OpenAI)
	run := &Run{SetBy: Settings{Tokens: "--budget-tokens"}}
	_, err := c.Serve(run.In(t.Context()), host.ServiceRequest{Op: "complete", Body: []byte(`{"messages":[{"role":"user","content":"hi"}]}`)})
	wantError(t, err, "raise --budget-tokens")
	if strings.Contains(err.Error(), "model "+c.model.Name) {
		t.Errorf("the host would name the model a second time: %v", err)
	}
}
