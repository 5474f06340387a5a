package serve

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/gate"
	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
)

// aSave is the two looks that a file must stand still for, and a moment.
const aSave = 2*pollEvery + aMoment

// save writes a file as many editors do: beside it, and then over it.
func (f *fixture) save(name, text string) {
	path := filepath.Join(f.Dir, name)
	Check(os.MkdirAll(filepath.Dir(path), 0o700))
	Check(os.WriteFile(path+".new", []byte(text), 0o600))
	Check(os.Rename(path+".new", path))
	pass(aSave)
}

func (f *fixture) configure(tools string) { f.save("airlock.yaml", "tools: {"+tools+"}") }

func (c *client) wantTools(want ...string) {
	c.t.Helper()
	var got []string
	for _, t := range Must(c.ListTools(c.t.Context(), nil)).Tools {
		if t.Name != feedbackName {
			got = append(got, strings.TrimSpace(t.Name+" "+t.Description))
		}
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the tools are %q, want %q", got, want)
	}
}

func TestToolsAreAddedAndRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, oneTool).start(On("wait", Sleep(5*time.Second)), Answer("t1"))
		c := f.connect(overStdio)
		f.Write("u.wasm", Answer("u1"))
		f.configure(twoTools)
		c.wantChanges(1)
		c.want("u", "u1")

		removed := f.server.slots["t"].hold()
		removed.calls.Done()
		f.Candidate("t", Answer("t2"))
		answer := c.begin(t.Context(), "wait")
		f.configure("u: {source: u.wasm}")
		c.wantChanges(2)
		c.wantTools("u")
		if got := <-answer; got != "t1" {
			t.Errorf("the call in flight got %q", got)
		}
		synctest.Wait()
		if _, err := removed.tool.Call(t.Context(), nil, nil); !errors.Is(err, host.ErrClosed) {
			t.Errorf("the removed tool is still loaded: %v", err)
		}

		f.configure(twoTools)
		c.want("t", "t1")
	})
}

func TestAnAddedToolsCandidateLeavesShadow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "u: {source: t.wasm}").start(Answer("old"))
		f.configure(oneTool)
		f.Rollout = f.Open()
		id := f.Candidate("t", Crash)
		pass(aMoment)
		f.connect(overStdio).want("t", "old")
		pass(time.Second)
		if v := f.Version(id); v.State != gate.Rejected {
			t.Errorf("the candidate is %+v", v)
		}
	})
}

func TestAnAddedToolIsHeldToTheNewConfig(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, oneTool).start(Answer("t1"))
		f.save("u/index.js", "export default () => 1")
		f.save("u/cases.jsonl", `{"input": {}}`)
		f.configure("t: {source: t.wasm, corpus: u/cases.jsonl, scorers: [exact]}, u: {source: u}")
		f.connect(overStdio).wantTools("t")
		f.log.Want(t, "a corpus or secret")
	})
}

func TestABadConfigIsIgnoredUntilItIsMended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, oneTool).start(Answer("t1"))
		c := f.connect(overStdio)
		f.Write("u.wasm", Answer("u1"))
		f.configure("u: {source: u.wasm, input_schema: later.json}")
		pass(time.Minute)
		c.want("t", "t1")
		if log := f.log.String(); strings.Count(log, "keeping the old airlock.yaml") != 1 || !strings.Contains(log, "airlock.yaml:1") {
			t.Errorf("want the fault once, with its line:\n%s", log)
		}

		f.save("later.json", `{"type": "object"}`)
		pass(firstPause)
		c.wantTools("u")
	})
}

func TestNewLimitsTakeOverOnceLoaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, oneTool).start(slowToLoad, Answer("a long answer"))
		c := f.connect(overStdio)
		old := f.server.slots["t"].hold()
		old.calls.Done()
		f.configure("t: {source: t.wasm, limits: {output: 4B}}")
		c.want("t", "a long answer")

		pass(4 * time.Second)
		if got := c.ask(t.Context(), "t", Do("answer")); !strings.HasPrefix(got, "tool error: output") {
			t.Errorf("under the new limit: %s", got)
		}
		if _, err := old.tool.Call(t.Context(), nil, nil); !errors.Is(err, host.ErrClosed) {
			t.Errorf("the old load is still there: %v", err)
		}
		c.wantChanges(0)
	})
}
