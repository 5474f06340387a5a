package serve

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/rollout"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// confirming serves t, which needs a person, and relay, which calls it.
func confirming(t *testing.T) *fixture {
	f := newFixture(t, `t: {source: t.wasm, confirm: true}, relay: {source: relay.wasm, allow: {tools: [t]}, limits: {timeout: 1m}}}
server: {confirm: {timeout: 2m, max_waiting: 2}`)
	Check(os.WriteFile(filepath.Join(f.Dir, "relay.wasm"), wasmtest.Wat(t, wasmtest.Relay("t")), 0o600))
	return f.start(Answer("ran"))
}

func (f *fixture) waitingCalls() []rollout.Item {
	pass(time.Second)
	return Must(f.Queue(f.t.Context(), "", false)).Items
}

func (f *fixture) rule(id string, agree bool) error {
	_, err := f.Answer(f.t.Context(), id, rollout.Answer{Agree: agree, Comment: "I looked"})
	return err
}

func wantDenied(t *testing.T, answer, why string) {
	t.Helper()
	if !strings.Contains(answer, "denied: ") || !strings.Contains(answer, why) {
		t.Fatalf("the answer is %q, want a denial with %q", answer, why)
	}
}

func TestAnAnswerIsForOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := confirming(t)
		c := f.connect(overStdio)
		first := c.begin(t.Context(), "same")
		f.waitingCalls()
		second := c.begin(t.Context(), "same")
		if items := f.waitingCalls(); len(items) != 2 || items[0].Kind != "confirm" || string(items[0].Input) != `{"do":"same"}` || items[0].Caller == "" {
			t.Fatalf("the queue has %+v", items)
		}
		wantDenied(t, <-c.begin(t.Context(), "third"), "too many calls wait")

		Check(f.rule("c1", true))
		if got := <-first; got != "ran" || len(f.waitingCalls()) != 1 {
			t.Fatalf("the answer is %q, and the queue has %+v", got, f.waitingCalls())
		}
		if f.rule("c1", true) == nil {
			t.Fatal("a call took a second answer")
		}
		Check(f.rule("c2", false))
		wantDenied(t, <-second, "refused by test: I looked")
		if item := Must(f.Item(t.Context(), "C2")); item.Input != nil || !Must(f.Verify(t.Context(), "")).OK {
			t.Fatalf("the store is not in order, with %+v", item)
		}
	})
}

func TestACallThatStopsWaitingCannotBeAllowed(t *testing.T) {
	for why, end := range map[string]func(*fixture, func()){
		"nobody answered in time":     func(*fixture, func()) { pass(2 * time.Minute) },
		"the server is shutting down": func(f *fixture, _ func()) { f.interrupt() },
		"the call was cancelled":      func(_ *fixture, cancel func()) { cancel() },
	} {
		synctest.Test(t, func(t *testing.T) {
			f := confirming(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			answer := f.connect(overStdio).begin(ctx, "it")
			f.waitingCalls()
			if end(f, cancel); len(f.waitingCalls()) > 0 {
				t.Fatalf("%s, and it still waits", why)
			}
			if got := <-answer; ctx.Err() == nil {
				wantDenied(t, got, why)
			}
			if err := f.rule("c1", true); err == nil || !strings.Contains(err.Error(), why) {
				t.Fatalf("%s, and agreeing gave %v", why, err)
			}
		})
	}
}

func TestAGrantIsNoWayRoundConfirmation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := confirming(t)
		c := f.connect(overStdio)
		for _, agree := range []bool{false, true} {
			answer := make(chan string)
			go func() { answer <- c.ask(t.Context(), "relay", Do("it")) }()
			item := f.waitingCalls()[0]
			if item.Tool != "t" || item.Via != "relay" {
				t.Fatalf("the queue has %+v", item)
			}
			Check(f.rule(item.ID, agree))
			if got := <-answer; !agree {
				wantDenied(t, got, "refused by test")
			} else if got != "ran" {
				t.Fatalf("the answer is %q", got)
			}
		}
	})
}

func TestAWaitingCallReportsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		heard := make(chan *mcp.ProgressNotificationParams, 20)
		in, out := confirming(t).stdio()
		session := Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { heard <- req.Params },
		}).Connect(t.Context(), &mcp.IOTransport{Reader: in, Writer: out}, nil))
		defer session.Close()
		Must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t", Meta: mcp.Meta{"progressToken": "p"}}))
		if first, second := <-heard, <-heard; !strings.Contains(first.Message, "c1") || second.Progress <= first.Progress {
			t.Fatalf("it sent %+v and %+v", first, second)
		}
	})
}
