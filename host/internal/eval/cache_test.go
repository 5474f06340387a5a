package eval

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/corpus"
	"github.com/airlock/airlock/host/internal/critic"
	"github.com/airlock/airlock/host/internal/tool"
)

type mapCache struct{ sync.Map }

func (c *mapCache) Put(_ context.Context, key string, value []byte) { c.Store(key, value) }

func (c *mapCache) Get(_ context.Context, key string) ([]byte, bool) {
	value, ok := c.Load(key)
	data, _ := value.([]byte)
	return data, ok
}

// counted is a plugin whose export "ask" counts its calls.
type counted struct {
	*host.Plugin
	calls atomic.Int64
	last  atomic.Pointer[[]byte] // request
}

func (k kit) counted(t *testing.T, answer string) *counted {
	c := &counted{}
	service := func(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		c.calls.Add(1)
		c.last.Store(&r.Body)
		return host.ServiceReply{Body: []byte(answer), Tokens: 5, Cost: 0.25}, nil
	}
	c.Plugin = must(k.host.Load(t.Context(), k.module, &host.Spec{Grants: host.Grants{Models: map[string]host.Service{"m": service}}}))
	return c
}

func (c *counted) scorer(name string) Scorer {
	return Scorer{Name: name, Plugin: c.Plugin, Export: "ask", Weight: 1, Key: name, IgnoresUsage: true}
}

func (k kit) testCache(t *testing.T) {
	subject, a, b := k.counted(t, `{ "n" : "<1>" }`), k.counted(t, `{"score":0.5,"reason":"half","metrics":{"m":1}}`), k.counted(t, `true`)
	asking := must(tool.New(subject.Plugin, "ask", contract.Contract{}))
	scorers, cases, opts := []Scorer{a.scorer("a"), b.scorer("b")}, echoes(3), &Options{Cache: &mapCache{}, Key: "tool"}
	run := func(what string, want ...int64) *Report {
		t.Helper()
		r := must(Run(t.Context(), asking, scorers, cases, opts))
		if got := []int64{subject.calls.Swap(0), a.calls.Swap(0), b.calls.Swap(0)}; !slices.Equal(got, want) {
			t.Errorf("%s: the tool and the scorers made %v calls, want %v", what, got, want)
		}
		return r
	}

	cold, warm := run("cold", 3, 3, 3), run("warm", 0, 0, 0)
	if cold.Cached != 0 || warm.Cached != 3 || cold.Tokens != 15 || cold.Cost != 0.75 {
		t.Errorf("cold: %+v; warm: %+v", cold, warm)
	}
	for i := range warm.Results {
		warm.Results[i].Cached = false
	}
	if warm.Cached = 0; !reflect.DeepEqual(cold, warm) {
		t.Errorf("cold: %+v; warm: %+v", cold, warm)
	}

	scorers[0].Weight, scorers[0].Negate = 3, true
	run("weighed anew", 0, 0, 0)
	scorers[0].Config = []byte(`{"k":1}`)
	run("another config", 0, 3, 0)
	scorers[1].Key = "b, rewritten"
	run("another scorer", 0, 0, 3)
	cases[0].Expected = []byte("7")
	run("another label", 0, 1, 1)
	cases[0].Input = []byte("7")
	run("another input", 1, 1, 1)
	cases[1].Recorded = []host.Recording{{Method: "GET", URL: "https://example.com"}}
	run("a recording", 1, 1, 1)
	opts.Offline = true
	run("offline", 3, 3, 3)
	opts.Key = "another tool"
	run("another tool", 3, 3, 3)

	scorers[1].Live = true
	run("a live scorer", 0, 0, 3)
	scorers[1].Live, scorers[1].Volatile = false, true
	run("a volatile scorer", 3, 0, 3)
	scorers[1].Volatile, opts.Key = false, ""
	run("a tool with no key", 3, 3, 3)
	run("its same outputs", 3, 0, 0)

	cache := opts.Cache.(*mapCache)
	for key := range cache.Range {
		cache.Store(key, []byte(`{"answers":{`))
	}
	run("a damaged cache", 3, 3, 3)
}

func (k kit) testNeverCached(t *testing.T) {
	exact := k.builtin("exact", 1)
	exact.Key = "exact"
	stateful := must(k.host.Load(t.Context(), k.module, &host.Spec{Grants: host.Grants{State: host.NewMemoryState()}}))
	for name, c := range map[string]struct {
		tool   *tool.Tool
		scorer Scorer
		cached int
	}{
		"all is well":      {k.tool("echo"), exact, 1},
		"a tool's error":   {k.tool("complain"), exact, 1},
		"a denial":         {k.tool("nosy"), exact, 1},
		"state":            {must(tool.New(stateful, "nosy", contract.Contract{})), exact, 0},
		"a timeout":        {must(tool.New(k.impatient, "spin", contract.Contract{})), exact, 0},
		"a scorer's error": {k.tool("echo"), Scorer{Plugin: k.plugin, Export: "complain", Weight: 1, Key: "k"}, 0},
		"no score":         {k.tool("echo"), Scorer{Plugin: k.plugin, Export: "random", Weight: 1, Key: "k"}, 0},
	} {
		opts := &Options{Cache: &mapCache{}, Key: "tool"}
		must(Run(t.Context(), c.tool, []Scorer{c.scorer}, echoes(1), opts))
		if r := must(Run(t.Context(), c.tool, []Scorer{c.scorer}, echoes(1), opts)); r.Cached != c.cached {
			t.Errorf("%s: %d cached, want %d", name, r.Cached, c.cached)
		}
	}
}

func TestRepeats(t *testing.T) {
	plain, offline, replayed := host.CallOptions{}, host.CallOptions{Offline: true}, host.CallOptions{ReplayOnly: true}
	for _, c := range []struct {
		event host.Event
		opts  host.CallOptions
		want  bool
	}{
		{host.Event{Kind: "http"}, plain, false},
		{host.Event{Kind: "http", Captured: true}, plain, true},
		{host.Event{Kind: "http"}, offline, true},
		{host.Event{Kind: "http"}, replayed, true},
		{host.Event{Kind: "tool"}, offline, false}, // it may read files or state
		{host.Event{Kind: "tool"}, replayed, true},
		{host.Event{Kind: "model", Failed: true}, replayed, false},
		{host.Event{Kind: "file"}, replayed, false},
		{host.Event{Kind: "log", Op: "dropped", Target: "operations"}, replayed, false},
		{host.Event{Kind: "log", Op: "dropped", Target: "logs"}, plain, true},
		{host.Event{Kind: "of a later release"}, replayed, false},
	} {
		if got := repeats([]host.Event{{Kind: "step"}, c.event}, &c.opts); got != c.want {
			t.Errorf("%+v under %+v: got %v", c.event, c.opts, got)
		}
	}
}

func (k kit) testCritics(t *testing.T) {
	doubter := k.counted(t, `{"missing":["a"],"confidence":0.5}`)
	panel := &Panel{Schema: []byte(`{"title":"out"}`), MinConfidence: 0.75, Critics: []critic.Critic{
		{Name: "doubter", Plugin: doubter.Plugin, Export: "ask"}, {Name: "broken", Plugin: k.plugin, Export: "complain"},
	}}
	cases := []corpus.Case{labelled("right", "1", `""`), labelled("wrong", "2", "3")}
	r := must(Run(t.Context(), k.tool("stepper"), k.exact(), cases, &Options{Panel: panel}))
	right, wrong := r.Results[0], r.Results[1]
	if r.Score != 0.5 || r.Inconclusive || right.Critiques != nil || !wrong.LowConfidence || wrong.Critiques[0].Missing[0] != "a" || wrong.Critiques[1].Error == nil {
		t.Errorf("got %+v", r)
	}
	const want = `{"input":2,"output":"","expected":3,"schema":{"title":"out"},"trace":[{"kind":"step","target":"s"},{"kind":"step","target":"s","detail":"2"}],"config":{}}`
	if got := string(*doubter.last.Load()); got != want {
		t.Errorf("the critic got %s", got)
	}
}
