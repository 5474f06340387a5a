package serve

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/rollout"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
	"github.com/airlock/airlock/host/internal/store"
)

func TestAVersionThatGoesBadIsRolledBackWithItsState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const noteInput = `(call $set (call $text (i32.const 0) (i64.const 4)) (call $input))` + answerTrue
		f := newFixture(t, `t: {source: t.wasm, allow: {state: true}, watch: {restore: [state]}, input_schema: {type: object, required: [do]}}`)
		f.watPlugin("t.wasm", noteInput)
		f.watPlugin("bad.wasm", string(On("crash", Crash))+noteInput)
		c := f.start().connect(overStdio)
		noted := func() string { return string(Must(f.Rollout.Project.Store.State("t").Load(f.ctx))["true"]) }
		c.want("t", "true")
		f.Promote(Must(f.Propose(f.ctx, "t", rollout.ProposeOptions{Source: filepath.Join(f.Dir, "bad.wasm")})).ID)
		pass(time.Second)

		c.ask(f.ctx, "t", Do("spoil"))
		for range 20 {
			c.ask(f.ctx, "t", []byte(`{}`))
		}
		if pass(2 * jobsEvery); f.Version("v2").State != gate.Live || noted() != string(Do("spoil")) {
			t.Fatalf("after bad arguments:\n%s", &f.log)
		}
		for range 5 {
			c.ask(f.ctx, "t", Do("crash"))
		}
		if pass(2 * jobsEvery); noted() != string(Do("answer")) || c.ask(f.ctx, "t", Do("crash")) != "true" {
			t.Errorf("the state is %s after:\n%s", noted(), &f.log)
		}
		f.log.Want(t, "5 of its last 6 calls failed; v1 scores 1.000 against 0.167 on the same 6 calls")
	})
}

func TestOneServerRunsTheJobsAndMakesUpForThoseMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, `t: {source: t.wasm, watch: {schedule: "@every 2m"}}`)
		f.Write("t.wasm", Answer("a"))
		wantCycles := func(want int) {
			t.Helper()
			if got := Must(f.Cycles(f.ctx, "t")); len(got) != want {
				t.Fatalf("the cycles are %+v, want %d:\n%s", got, want, &f.log)
			}
		}
		first := Start(f.ctx, f.Open(), "test", f.log.Logger())
		pass(time.Second)
		second := Start(f.ctx, f.Open(), "test", f.log.Logger())
		pass(2*time.Minute + jobsEvery)
		wantCycles(1)
		Check(first.Close())
		pass(2*time.Minute + jobsEvery)
		wantCycles(2)
		f.log.Want(t, "taking over the background jobs")
		Check(second.Close())

		pass(30 * 24 * time.Hour)
		f.start()
		pass(time.Minute - time.Second)
		wantCycles(2)
		pass(5 * jobsEvery)
		wantCycles(3)
		if alarms := Must(f.Alarms(f.ctx, "t")); len(alarms) == 0 || strings.Count(f.log.String(), "msg=audited") != 1 {
			t.Errorf("the weekly audit raised %+v:\n%s", alarms, &f.log)
		}
	})
}

func TestManifestsFollowTheLiveVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, oneTool).start(Answer("a"))
		var lists, updates atomic.Int32
		answers, requests := f.stdio()
		c := Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
			ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) { lists.Add(1) },
			ResourceUpdatedHandler:     func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { updates.Add(1) },
		}).Connect(f.ctx, &mcp.IOTransport{Reader: answers, Writer: requests}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}))
		defer c.Close()
		read := func(name string) (m rollout.Manifest, err error) {
			result, err := c.ReadResource(f.ctx, &mcp.ReadResourceParams{URI: manifestRoot + name})
			if err == nil {
				err = json.Unmarshal([]byte(result.Contents[0].Text), &m)
			}
			return m, err
		}
		id := f.Candidate("t", Answer("b"))
		if _, err := read("t/" + id); err == nil || Must(read("t")).Version != "v1" {
			t.Fatal("a candidate has a manifest")
		}
		Check(c.Subscribe(f.ctx, &mcp.SubscribeParams{URI: manifestRoot + "t"}))
		pass(aMoment)
		lists.Store(0)

		f.Promote(id)
		if pass(manifestsEvery + aMoment); lists.Load() != 1 || updates.Load() != 1 {
			t.Errorf("the client heard of %d lists and %d updates", lists.Load(), updates.Load())
		}
		live, old := Must(read("t")), Must(read("t/v1"))
		if live.Version != id || live.Hashes.Module != f.Version(id).Module || store.HashOf(Must(json.Marshal(live.Contract))) != live.Hashes.Contract ||
			old.State != gate.Retired || !old.Retired.Equal(live.LiveSince) {
			t.Errorf("got %+v and %+v", live, old)
		}
		if listed := Must(c.ListResources(f.ctx, nil)).Resources; len(listed) != 3 {
			t.Errorf("%d resources are listed", len(listed))
		}
	})
}
