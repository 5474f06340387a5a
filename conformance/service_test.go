package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

// relay sends its input to the model or tool "x", and gives the reply or the
// error. The exports "state" and "post" use that capability first.
func relay(t testing.TB) []byte {
	return plugin(t, `
  (import "airlock:host/v1" "complete" (func $complete (param i64 i64) (result i64)))
  (import "airlock:host/v1" "call_tool" (func $call_tool (param i64 i64) (result i64)))
  (import "extism:host/env" "input_offset" (func $body (result i64)))
  (import "extism:host/env" "length" (func $length (param i64) (result i64)))
  (import "extism:host/env" "config_get" (func $config_get (param i64) (result i64)))
  (import "extism:host/env" "var_get" (func $var_get (param i64) (result i64)))
  (import "extism:host/env" "http_request" (func $http (param i64 i64) (result i64)))`, `
  (data (i32.const 0) "xairlock:error")
  (data (i32.const 16) "{\"url\":\"http://localhost/\",\"method\":\"POST\"}")
  (func $x (result i64) (call $block (i32.const 0) (i32.const 1)))
  (func $give (param $reply i64)
    (if (i64.eqz (local.get $reply)) (then (local.set $reply (call $config_get (call $block (i32.const 1) (i32.const 13))))))
    (call $output_set (local.get $reply) (call $length (local.get $reply))))
  (func $invoke (export "invoke") (call $give (call $call_tool (call $x) (call $body))))
  (func (export "complete") (call $give (call $complete (call $x) (call $body))))
  (func (export "state") (drop (call $var_get (call $x))) (call $invoke))
  (func (export "post") (drop (call $http (call $block (i32.const 16) (i32.const 43)) (i64.const 0))) (call $invoke))`)
}

func serving(s host.Service) host.Grants {
	return host.Grants{Models: map[string]host.Service{"x": s}, Tools: map[string]host.Service{"x": s}}
}

func replying(body string, err error) host.Service {
	return func(context.Context, host.ServiceRequest) (host.ServiceReply, error) {
		return host.ServiceReply{Body: []byte(body), Tokens: 7, Cost: 0.25}, err
	}
}

func echoing(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
	return host.ServiceReply{Body: r.Body, Tokens: int64(len(r.Body))}, nil
}

func wantTrace(t *testing.T, got []host.Event, want ...host.Event) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the trace is\n%+.200v\nwant\n%+.200v", got, want)
	}
}

func TestServicesFromGoAndJavaScript(t *testing.T) {
	const prompt = `{"system":"be brief","messages":[{"role":"user","content":"<hi>"}],"max_tokens":9,"temperature":0}`
	var asked []string
	model := func(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		asked = append(asked, r.Op+" "+string(r.Body))
		return host.ServiceReply{Body: []byte(`{"text":"é","vectors":[[0.5]]}`), Tokens: 7, Cost: 0.25}, nil
	}
	spec := host.Spec{Grants: host.Grants{
		Models: map[string]host.Service{"small": model},
		Tools:  map[string]host.Service{"echo": echoing, "broken": replying("", &host.Error{Code: host.CodeTrap, Message: "it crashed"}), "nil": nil},
	}}
	script := modes[0].load(t, scriptPlugin(t, scripts+"service.ts"), spec)
	for _, p := range []*host.Plugin{modes[0].load(t, goPlugin(t, "reach"), spec), script} {
		asked = nil
		result := wantResults(t, p, nil, `é|[[0.5]]|{"a":1}|error: tool broken: it crashed|denied|denied|denied`,
			"complete small <hi>", "embed  text", `call echo {"a":1}`, "call broken {}", "call small {}", "call nil {}", "complete echo hi")
		if want := []string{"complete " + prompt, `embed {"texts":["text"]}`}; !slices.Equal(asked, want) {
			t.Errorf("the model was asked %q, want %q", asked, want)
		}
		wantTrace(t, result.Trace,
			host.Event{Kind: "model", Op: "complete", Target: "small", Detail: "sent 98 bytes, received 31 bytes", Tokens: 7, Cost: 0.25},
			host.Event{Kind: "model", Op: "embed", Target: "small", Detail: "sent 18 bytes, received 31 bytes", Tokens: 7, Cost: 0.25},
			host.Event{Kind: "tool", Op: "call", Target: "echo", Detail: `{"a":1}`, Tokens: 7},
			host.Event{Kind: "tool", Op: "call", Target: "broken", Detail: "{}", Failed: true, Tokens: 7, Cost: 0.25},
			host.Event{Kind: "tool", Op: "call", Target: "small", Detail: "add small to Grants.Tools", Denied: true},
			host.Event{Kind: "tool", Op: "call", Target: "nil", Detail: "add nil to Grants.Tools", Denied: true},
			host.Event{Kind: "model", Op: "complete", Target: "echo", Detail: "add echo to Grants.Models", Denied: true})
		if result.Tokens != 28 || result.Cost != 0.75 {
			t.Errorf("it took %d tokens at a cost of %v", result.Tokens, result.Cost)
		}
	}
	wantResults(t, script, nil, `é|error: a prompt has no key "max_tokens": it takes model, system, messages, maxTokens, temperature and schema`,
		"say hi", `prompt {"messages":[],"max_tokens":1}`)
}

func TestServiceModelsMustBeNamedUnlessOneIsGranted(t *testing.T) {
	module := plugin(t, `(import "airlock:host/v1" "embed" (func $embed (param i64 i64) (result i64)))`,
		`(func (export "invoke") (drop (call $embed (i64.const 0) (i64.const 0))))`)
	for advice, models := range map[string]map[string]host.Service{
		"add a model to Grants.Models":                  nil,
		"name one of the models that are granted: a, b": {"b": echoing, "a": echoing},
	} {
		p := modes[0].load(t, module, host.Spec{Grants: host.Grants{Models: models}})
		wantTrace(t, invoke(t, p, "", nil).Trace, host.Event{Kind: "model", Op: "embed", Detail: advice, Denied: true})
	}
}

func TestServiceOutcomes(t *testing.T) {
	outage := errors.New("the server is down")
	crash := func(context.Context, host.ServiceRequest) (host.ServiceReply, error) { panic("oops") }
	cases := []struct {
		export, input string
		service       host.Service
		code          host.Code
		says          string // in the output or the error
		tokens        int64
	}{
		{"complete", "{}", replying(`"hi"`, nil), "", `"hi"`, 7},
		{"complete", "{}", replying("", &host.Error{Code: host.CodePluginError, Message: "cut short"}), "", "plugin_error: model x: cut short", 7},
		{"complete", "{}", replying("", fmt.Errorf("run: %w", &host.Error{Code: host.CodeBudget, Message: "spent"})), host.CodeBudget, "model x: run: spent", 7},
		{"complete", "{}", replying("", outage), "not the plugin's fault: model x: the server is down", "", 7},
		{"complete", "{}", crash, "not the plugin's fault: model x: panic: oops", "", 0},
		{"invoke", "{", crash, "", "plugin_error: tool x: the request cannot be read: invalid JSON", 0},
		{"invoke", "{}", replying(strings.Repeat("1", 2<<20+1), nil), host.CodeBudget, "call x: over the response limit of 2MiB", 7},
		{"invoke", "{}", replying(strings.Repeat("1", 2<<20), nil), host.CodeMemory, "", 7},
		{"post", "{}", crash, host.CodeBudget, "call x: over the requests limit of 1", 0},
	}
	eachMode(t, func(t *testing.T, m mode) {
		services := make(chan host.Service, 1)
		grants := serving(func(ctx context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
			return (<-services)(ctx, r)
		})
		grants.HTTP = []string{"localhost"}
		p := m.load(t, relay(t), host.Spec{Grants: grants, Limits: host.Limits{Memory: 1 << 20, Response: 2 << 20, Requests: 1}})
		for _, c := range cases {
			services <- c.service
			result, err := p.Call(t.Context(), c.export, []byte(c.input), &host.CallOptions{DryRun: true})
			if said := fmt.Sprint(string(result.Output), err); codeOf(err) != c.code || !strings.Contains(said, c.says) || result.Tokens != c.tokens {
				t.Errorf("got %q, %.200s and %d tokens; want %q, %s and %d", codeOf(err), said, result.Tokens, c.code, c.says, c.tokens)
			}
			if strings.Contains(string(c.code), "down") && !errors.Is(err, outage) {
				t.Errorf("%v is not the service's error", err)
			}
			select {
			case <-services: // it was not to be asked
			default:
			}
		}
	})
}

func TestServiceThatIgnoresItsDeadlineDoesNotHoldTheCall(t *testing.T) {
	never := make(chan struct{})
	defer close(never)
	hang := func(context.Context, host.ServiceRequest) (host.ServiceReply, error) { //nolint:unparam // the signature is given
		<-never
		return host.ServiceReply{Body: []byte("{}")}, nil
	}
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, relay(t), host.Spec{Grants: serving(hang), Limits: host.Limits{Timeout: 500 * time.Millisecond}})
		if _, err := p.Call(t.Context(), "complete", []byte("{}"), nil); codeOf(err) != host.CodeTimeout {
			t.Errorf("got %v", err)
		}
	})
}

func TestServiceGetsTheCallsOptionsAndDeadline(t *testing.T) {
	var got host.CallOptions
	var left time.Duration
	p := modes[0].load(t, relay(t), host.Spec{Limits: host.Limits{Timeout: time.Hour}, Grants: serving(func(ctx context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		deadline, _ := ctx.Deadline()
		got, left = r.Options, time.Until(deadline)
		return echoing(ctx, r)
	})})
	invoke(t, p, "{}", &host.CallOptions{Offline: true, Seed: 5, Check: func([]byte) error { return nil }})
	if !got.DryRun || !got.Offline || got.Seed != 5 || got.Check != nil || left <= 0 || left > time.Hour {
		t.Errorf("got %+v, with %v left", got, left)
	}
	if invoke(t, p, "{}", nil); got.DryRun {
		t.Error("a live call asked as a dry run")
	}
}

func TestServicesInABatch(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		p := m.load(t, relay(t), host.Spec{Grants: serving(echoing), Limits: host.Limits{Requests: 1}})
		calls := []host.BatchCall{
			{Input: []byte("1"), Options: host.CallOptions{DryRun: true}},
			{Input: []byte("22"), Options: host.CallOptions{Replay: []host.Recording{{Tool: "x", Body: []byte("0")}}}},
			{Input: []byte("333"), Options: host.CallOptions{DryRun: true}},
		}
		p.Batch(t.Context(), "invoke", calls)
		for i, want := range []string{"1 1 <nil>", "0 0 <nil>", "333 3 <nil>"} {
			if c := calls[i]; fmt.Sprintf("%s %d %v", c.Result.Output, c.Result.Tokens, c.Err) != want || len(c.Result.Trace) != 1 {
				t.Errorf("got %+v, want %s", c, want)
			}
		}
	})
}

// countdown loads a relay whose tool is itself, until the input is down to 0. One
// call takes all the memory that the plugin may have.
func countdown(t *testing.T, m mode, export string, before func(p *host.Plugin)) (p *host.Plugin) {
	grants := serving(func(ctx context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		n, _ := strconv.Atoi(string(r.Body))
		if before(p); n == 0 {
			return host.ServiceReply{Body: []byte("done"), Tokens: 1}, nil
		}
		result, err := p.Call(ctx, export, []byte(strconv.Itoa(n-1)), &r.Options)
		return host.ServiceReply{Body: result.Output, Tokens: result.Tokens + 1}, err
	})
	grants.State = host.NewMemoryState()
	p = m.load(t, relay(t), host.Spec{Grants: grants, Limits: host.Limits{Memory: 3 << 30}})
	return p
}

func TestServiceCallsNestWithoutWaitingForTheirCallers(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		p := countdown(t, m, "invoke", func(*host.Plugin) {})
		var calls sync.WaitGroup
		for i := range 8 {
			calls.Go(func() {
				result, err := p.Call(t.Context(), "invoke", []byte("4"), &host.CallOptions{DryRun: i%2 == 0})
				if string(result.Output) != "done" || result.Tokens != 5 {
					t.Errorf("got %q, %d tokens, %v", result.Output, result.Tokens, err)
				}
			})
		}
		calls.Wait()
		_, err := p.Call(t.Context(), "invoke", []byte("5"), nil)
		if codeOf(err) != host.CodeBudget || !strings.HasSuffix(err.Error(), "nested deeper than the limit of 4") {
			t.Errorf("one too deep: got %v", err)
		}
	})
}

func TestServiceCallDoesNotWaitForItsCallersState(t *testing.T) {
	p := countdown(t, modes[0], "state", func(*host.Plugin) {})
	for dryRun, want := range map[bool]string{false: "its state is held by a call of the same tool", true: "done"} {
		if result, err := p.Call(t.Context(), "state", []byte("2"), &host.CallOptions{DryRun: dryRun}); !strings.Contains(string(result.Output), want) {
			t.Errorf("got %q, %v; want %q", result.Output, err, want)
		}
	}
}

func TestServiceCallsGoOnWhileCloseWaits(t *testing.T) {
	closed := make(chan error, 1)
	var once sync.Once
	p := countdown(t, modes[0], "invoke", func(p *host.Plugin) {
		once.Do(func() {
			go func() { closed <- p.Close() }()
			for err := error(nil); !errors.Is(err, host.ErrClosed); {
				_, err = p.Call(t.Context(), "no such export", nil, &host.CallOptions{DryRun: true})
			}
		})
	})
	if result := invoke(t, p, "2", nil); string(result.Output) != "done" {
		t.Errorf("got %q", result.Output)
	}
	if err := <-closed; err != nil {
		t.Error(err)
	}
}
