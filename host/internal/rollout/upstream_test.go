package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/tool"
	"github.com/airlock/airlock/host/internal/upstream/upstreamtest"
	"github.com/airlock/airlock/host/internal/wasmtest"
)

// yesServer is an upstream whose tool "yes" is right on the first 20 cases.
type yesServer struct {
	*upstreamtest.Server
	down   atomic.Bool
	hidden atomic.Int32 // calls with a hidden case
}

// withUpstream adds the server as "up", with these keys, and changes the entry of t.
func withUpstream(t *testing.T, keys string, changes ...string) (*fixture, *yesServer) {
	s := &yesServer{Server: upstreamtest.New()}
	s.Add("yes", func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var args struct{ N int }
		check(json.Unmarshal(req.Params.Arguments, &args))
		s.hidden.Add(int32(args.N % 2))
		return upstreamtest.Text(fmt.Sprint(args.N < 120)), nil
	})
	handler := s.Handler(true)
	address := upstreamtest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	return newFixture(t, append(changes, "tools:\n", fmt.Sprintf("mcpServers: {up: {%s, prefix: up_, %s}}\ntools:\n", address, keys))...), s
}

var claimed = []string{"description: Says yes\n    source: tool.wasm", "upstream: up\n    tool: yes"}

func (s *yesServer) wantCalls(t *testing.T, want int) {
	t.Helper()
	if got := s.Calls("yes"); got != want {
		t.Fatalf("the upstream got %d calls, want %d", got, want)
	}
}

func TestAnUpstreamsToolIsAVersionThatNeedsNoServerToBeRead(t *testing.T) {
	f, s := withUpstream(t, "", claimed...)
	f.status()
	s.down.Store(true)
	f.Rollout = f.open()
	if status := f.status(); status.Live != "v1" || status.Error != "" || len(status.Warnings) > 0 {
		t.Fatalf("the status is %+v", status)
	}
	if d := must(f.Show(f.ctx, "v1")); d.Origin != "upstream" || d.Contract.Description != "The tool yes" {
		t.Fatalf("the details are %+v", d)
	}
	f.wantError(errorOf(f.Checkout(f.ctx, "t", true)), `v1 is the tool "yes" of the upstream up`)
	f.configure("tool: yes", "tool: echo")
	f.wantText(f.status().Warnings, "names another tool for t")
	f.wantVerified()
}

func TestAnUpstreamThatWritesIsSentNothing(t *testing.T) {
	f, s := withUpstream(t, "", claimed...)
	_, err := f.Eval(f.ctx, "t", EvalOptions{})
	if f.wantError(err, "set tools.t.read_only"); !errors.Is(err, tool.ErrNotSent) {
		t.Fatal(err)
	}
	if status := f.status(); status.WinsNeeded != 0 {
		t.Fatalf("the status tells of a gate that no rewrite meets: %+v", status)
	}
	f.wantError(errorOf(f.Propose(f.ctx, "t", ProposeOptions{})), "is already live, as v1: name a rewrite")
	f.want(f.propose(rightOn(60)), "v2", gate.Review, gate.CodeScoredAlone, gate.CodeEquivalentRoute)
	if alone := must(f.Show(f.ctx, "v2")).Evidence.Alone; alone.Cases != 50 || alone.Failures != 20 {
		t.Fatalf("it did %+v", alone)
	}
	s.wantCalls(t, 0)
	f.wantAttempts(0)

	f.configure("tool: yes", "tool: yes\n    read_only: true")
	if !f.status().Candidates[0].Stale {
		t.Fatal("the verdict stands, though the upstream can now be run")
	}
}

func TestAToolThatNeedsAPersonIsNotRunOnCases(t *testing.T) {
	f, s := withUpstream(t, "read_only: true, confirm: true", claimed...)
	f.wantError(errorOf(f.Eval(f.ctx, "t", EvalOptions{})), "it is marked confirm")
	s.wantCalls(t, 0)
}

func TestAReadOnlyUpstreamIsBeatenOnItsOutputs(t *testing.T) {
	f, s := withUpstream(t, "read_only: true", claimed...)
	f.write("cases.jsonl", cases(40))
	f.want(f.propose(rightOn(20)), "v2", gate.Unproven, gate.CodeNoBetter)
	s.wantCalls(t, 20)
	f.configure("tool: yes", "tool: yes\n    source: better.wasm")
	f.module("better.wasm", rightOn(40))
	f.want(must(f.Propose(f.ctx, "t", ProposeOptions{})), "v3", gate.Review, gate.CodeHiddenPassed)
	s.wantCalls(t, 60) // nothing was cached
	f.want(f.approve("v3"), "v3", gate.Live)
	if d := must(f.Show(f.ctx, "v3")); len(d.ContractChanges)+len(f.status().Warnings) > 0 {
		t.Fatalf("the contract changed by %+v, with warnings %q", d.ContractChanges, f.status().Warnings)
	}
}

func TestAnOutageIsNoGain(t *testing.T) {
	f, s := withUpstream(t, "read_only: true", claimed...)
	f.write("cases.jsonl", cases(40))
	f.status()
	s.down.Store(true)
	f.want(f.propose(rightOn(40)), "v2", gate.Unproven, gate.CodeInconclusive)
	f.wantAttempts(0)
	s.down.Store(false)
	f.Rollout = f.open()
	f.want(f.propose(rightOn(40)), "v2", gate.Review, gate.CodeHiddenPassed)
}

func TestAToolThatIsOnlyPassedOnNeedsAnEntry(t *testing.T) {
	f, _ := withUpstream(t, "")
	f.wantError(errorOf(f.Propose(f.ctx, "up_yes", f.candidate(rightOn(1)))), "tools:\n  up_yes:\n    upstream: \"up\"")
	f.wantError(errorOf(f.Propose(f.ctx, "up_no", f.candidate(rightOn(1)))), `no tool "up_no"`)
}

var grantsYes = []string{"source: tool.wasm", "source: tool.wasm\n    allow: {tools: [up_yes]}"}

func TestAPluginsWriteToAnUpstreamIsCaptured(t *testing.T) {
	f, s := withUpstream(t, "", grantsYes...)
	f.module("tool.wasm", wasmtest.Relay("up_yes"))
	if got := string(must(f.Eval(f.ctx, "t", EvalOptions{})).Results[0].Output); got != "{}" {
		t.Fatalf("the plugin got %s", got)
	}
	s.wantCalls(t, 0)
}

func TestHiddenCasesReachNoUpstreamThroughAPlugin(t *testing.T) {
	f, s := withUpstream(t, "read_only: true", grantsYes...)
	f.write("cases.jsonl", cases(20))
	f.module("tool.wasm", rightOn(0))
	f.propose(wasmtest.Relay("up_yes"))
	f.wantAttempts(1)
	if s.wantCalls(t, 10); s.hidden.Load() > 0 {
		t.Fatal("it saw a hidden case")
	}
	s.down.Store(true)
	if e := must(f.Eval(f.ctx, "t", EvalOptions{Source: f.candidate(wasmtest.Relay("up_yes")).Source})); !e.Inconclusive {
		t.Fatal("the plugin caught the outage, and that hid it")
	}
}
