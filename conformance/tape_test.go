package conformance

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
)

// stored returns a tape as it comes back from a store.
func stored(t *testing.T, tape *host.Tape) *host.Tape {
	t.Helper()
	data, err := tape.MarshalBinary()
	back := new(host.Tape)
	if err == nil {
		err = back.UnmarshalBinary(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func wantMissed(t *testing.T, result host.Result, want string) {
	t.Helper()
	if missed := result.Tape.Missed(); kinds(missed, func(host.Event) bool { return true }) != want {
		t.Errorf("missed %+v, want %q", missed, want)
	}
}

func wantWrites(t *testing.T, result host.Result, want ...string) {
	t.Helper()
	var got []string
	for _, w := range result.Tape.Writes() {
		got = append(got, fmt.Sprintf("%s %s %s %s", w.Kind, w.Op, w.Target, w.Body))
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("wrote %q, want %q", got, want)
	}
}

// counting answers with how often it has been asked.
func counting(t *testing.T, format string, asked *atomic.Int64) host.Service {
	return func(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		if r.Options.Record || r.Options.Follow != nil {
			t.Errorf("a service got %+v", r.Options)
		}
		return host.ServiceReply{Body: fmt.Appendf(nil, format, asked.Add(1)), Tokens: 1}, nil
	}
}

// tapedWorld is the reach plugin with every grant, and a live call of it.
type tapedWorld struct {
	*host.Plugin
	server        *echoServer
	dir           string
	sent, looked  atomic.Int64
	did           []string
	live          host.Result
	only, through *host.CallOptions
}

const tapedResults = `old||1|200 GET [secret] |200 POST [secret] {"b":1, "a":2}|1|1|error: tool broken: no|take 1`

func newTapedWorld(t *testing.T, m mode, module []byte) *tapedWorld {
	w := &tapedWorld{server: newEchoServer(t, httptest.NewServer), dir: t.TempDir()}
	for _, name := range []string{"note", "other"} {
		if err := os.WriteFile(filepath.Join(w.dir, name), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w.Plugin = m.load(t, module, host.Spec{Grants: host.Grants{
		HTTP: []string{w.server.address()}, Secrets: []host.Secret{{Host: w.server.address(), Value: "hunter2hunter2"}},
		Write: map[string]string{"/out": w.dir}, State: host.NewMemoryState(),
		Models: map[string]host.Service{"m": counting(t, `{"text":"take %d"}`, new(atomic.Int64))},
		Tools: map[string]host.Service{
			"send": counting(t, "%d", &w.sent), "look": counting(t, "%d", &w.looked),
			"broken": replying("", &host.Error{Code: host.CodeTrap, Message: "no"}),
		},
		ReadOnlyTools: []string{"look", "broken"},
	}})
	w.did = []string{
		"read /out/note", "write /out/note new", "count n", "GET " + w.server.URL + "/?b=1&a=2", "POST " + w.server.URL + `/ {"b":1, "a":2}`,
		`call send {"to":1}`, `call look {"at":1}`, "call broken {}", "complete m hi",
	}
	w.live = wantResults(t, w.Plugin, &host.CallOptions{Record: true}, tapedResults, w.did...)
	w.only, w.through = &host.CallOptions{Follow: stored(t, w.live.Tape), ReplayOnly: true}, &host.CallOptions{Follow: w.live.Tape}
	t.Cleanup(func() {
		if note, _ := os.ReadFile(filepath.Join(w.dir, "note")); w.server.posts.Load() != 1 || w.sent.Load() != 1 || string(note) != "new" {
			t.Errorf("%d posts, %d sends, and the note is %q", w.server.posts.Load(), w.sent.Load(), note)
		}
	})
	return w
}

func (w *tapedWorld) sameCall(t *testing.T) {
	writes := []string{"http POST " + w.server.URL + `/ {"a":2,"b":1}`, `tool call send {"to":1}`, "file write /out/note new", "state set n 1"}
	wantWrites(t, w.live, writes...)
	call := host.BatchCall{Input: []byte(actions(w.did...)), Options: *w.only}
	var batches sync.WaitGroup
	for size := range 3 {
		batches.Go(func() {
			calls := []host.BatchCall{call, call, call}[:size+1]
			w.Batch(t.Context(), "invoke", calls)
			for _, c := range calls {
				if got := resultsOf(c.Result.Output); c.Err != nil || got != tapedResults || c.Result.Tokens != 0 {
					t.Errorf("got %q for %d tokens, %v", got, c.Result.Tokens, c.Err)
				}
				wantWrites(t, c.Result, writes...)
				wantMissed(t, c.Result, "")
			}
		})
	}
	batches.Wait()
}

func (w *tapedWorld) anotherWay(t *testing.T) {
	result := wantResults(t, w.Plugin, w.only, `take 2|1|200 POST [secret] {"b":1, "a":2}|200 GET [secret] |old||mine|1|2|denied|denied|denied`,
		"complete m other", `call send {"to":2}`, "POST "+w.server.URL+" else", "GET "+w.server.URL+"?a=2&b=1",
		"read /out/note", "write /out/fresh mine", "read /out/fresh", "count n", "count n",
		"read /ungranted/file", "call ungranted {}", "GET http://localhost:1/")
	wantMissed(t, result, "")
	wantWrites(t, result, `tool call send {"to":2}`, "http POST "+w.server.URL+"/ else", "file write /out/fresh mine", "state set n 2")
	if captured := kinds(result.Trace, func(e host.Event) bool { return e.Captured }); captured != "tool http file state" {
		t.Errorf("captured %s", captured)
	}
	if result, _ = w.Call(t.Context(), "invoke", []byte(actions("count n", "fail")), w.only); len(result.Tape.Writes()) > 0 {
		t.Errorf("a call that failed wrote %q", result.Tape.Writes())
	}
}

func (w *tapedWorld) unrecorded(t *testing.T) {
	idle := invoke(t, w.Plugin, actions(), &host.CallOptions{Record: true}).Tape
	only, through := &host.CallOptions{Follow: idle, ReplayOnly: true}, &host.CallOptions{Follow: idle}
	reads := []string{"read /out/other", "count n", "GET " + w.server.URL, "call look {}"}
	wantMissed(t, wantResults(t, w.Plugin, only, "denied|denied|denied|denied", reads...), "file state http tool")
	wantMissed(t, wantResults(t, w.Plugin, through, "old|2|200 GET [secret] |2", reads...), "")
	wantMissed(t, wantResults(t, w.Plugin, &host.CallOptions{Follow: idle, Offline: true}, "denied", reads[2]), "http")
	wantMissed(t, wantResults(t, w.Plugin, w.only, "denied", `call look {"at":2}`), "tool")

	writes := []string{"POST " + w.server.URL, "call send {}"}
	wantMissed(t, wantResults(t, w.Plugin, only, "denied|denied", writes...), "http tool")
	wantMissed(t, wantResults(t, w.Plugin, through, "200 {}|denied", writes...), "http tool")
	result := wantResults(t, w.Plugin, only, "|8|", "set k 7", "count k", "set n")
	wantMissed(t, result, "")
	wantWrites(t, result, "state set k 8", "state delete n ")
}

func (w *tapedWorld) asRecordings(t *testing.T) {
	opts := &host.CallOptions{Replay: w.live.Tape.Recordings(), ReplayOnly: true}
	wantResults(t, w.Plugin, opts, `200 GET [secret] |200 POST [secret] {"b":1, "a":2}|1|1|error: tool broken: no`, w.did[3:8]...)
	wantResults(t, w.Plugin, opts, "1|denied", "call send {}", "call look {}")
}

func (w *tapedWorld) redacted(t *testing.T) {
	opts := *w.through
	opts.Follow = opts.Follow.Redact(func(b []byte) []byte { return []byte(strings.NewReplacer("old", "*", "take", "#").Replace(string(b))) })
	wantResults(t, w.Plugin, &opts, "*|# 1", "read /out/note", "complete m hi")
}

func TestTape(t *testing.T) {
	module := goPlugin(t, "reach")
	eachMode(t, func(t *testing.T, m mode) {
		w := newTapedWorld(t, m, module)
		t.Run("the same call, in batches", w.sameCall)
		t.Run("another way", w.anotherWay)
		t.Run("what was not recorded", w.unrecorded)
		t.Run("as recordings", w.asRecordings)
		t.Run("redacted", w.redacted)
	})
}

// clockwork gives four words: the date that its initialiser saw if it is eager,
// the date before and after it calls the tool "x", and a random one.
func clockwork(t testing.TB, eager bool) []byte {
	initialiser := ""
	if eager {
		initialiser = `(func (export "_initialize") (call $date (i32.const 8)))`
	}
	return plugin(t, `
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock (param i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (import "airlock:host/v1" "call_tool" (func $call_tool (param i64 i64) (result i64)))`, initialiser+`
  (data (i32.const 0) "x1")
  (func $date (param $at i32) (drop (call $clock (i32.const 0) (i64.const 0) (local.get $at))))
  (func (export "invoke")
    (call $date (i32.const 16))
    (drop (call $call_tool (call $block (i32.const 0) (i32.const 1)) (call $block (i32.const 1) (i32.const 1))))
    (call $date (i32.const 24))
    (drop (call $random (i32.const 32) (i32.const 8)))
    (call $emit (i32.const 8) (i32.const 32)))`)
}

func TestTapeHasTheClock(t *testing.T) {
	const took = 20 * time.Millisecond
	slow := func(ctx context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
		time.Sleep(took)
		return echoing(ctx, r)
	}
	eachMode(t, func(t *testing.T, m mode) {
		// A seeded call has a date that no real clock gives now.
		seeded := invoke(t, m.load(t, clockwork(t, false), host.Spec{Grants: serving(slow)}), "", &host.CallOptions{Record: true, Seed: 7})
		word := func(r host.Result, i int) time.Duration {
			return time.Duration(binary.LittleEndian.Uint64(r.Output[8*i:]))
		}
		for _, eager := range []bool{false, true} {
			p := m.load(t, clockwork(t, eager), host.Spec{Grants: serving(slow)})
			first := invoke(t, p, "", &host.CallOptions{Follow: stored(t, seeded.Tape)})
			second := invoke(t, p, "", &host.CallOptions{Follow: first.Tape})
			for _, r := range []host.Result{first, second} {
				if (word(r, 1)-word(seeded, 1)).Abs() > time.Minute || word(r, 2)-word(r, 1) < took || eager && (word(r, 1)-word(r, 0)).Abs() > time.Minute {
					t.Errorf("eager %v: the dates are %d, %d and %d, after %d", eager, word(r, 0), word(r, 1), word(r, 2), word(seeded, 1))
				}
			}
			if word(first, 3) == word(second, 3) || word(first, 3) == word(seeded, 3) {
				t.Error("the random numbers repeat")
			}
		}
	})
}

func TestTapeHasHostFunctions(t *testing.T) {
	var calls int64
	next := func(context.Context, int64) (int64, error) { calls++; return calls, nil }
	module := plugin(t, `(import "extism:host/user" "next" (func $next (param i64) (result i64)))`, `
  (func (export "idle"))
  (func (export "invoke") (i64.store8 (i32.const 0) (i64.add (i64.const 48) (call $next (i64.const 5)))) (call $emit (i32.const 0) (i32.const 1)))`)
	p := modes[0].load(t, module, host.Spec{Grants: host.Grants{Funcs: []host.Func{{Name: "next", Do: next}}}})
	follower := invoke(t, p, "", &host.CallOptions{Follow: invoke(t, p, "", &host.CallOptions{Record: true}).Tape})
	wantWrites(t, follower, "func call next [5]")
	wantMissed(t, follower, "")
	idle, _ := p.Call(t.Context(), "idle", nil, &host.CallOptions{Record: true})
	if wantMissed(t, invoke(t, p, "", &host.CallOptions{Follow: idle.Tape}), "func"); string(follower.Output) != "1" || calls != 1 {
		t.Errorf("got %q after %d calls", follower.Output, calls)
	}
}

func TestTapePastItsLimit(t *testing.T) {
	huge := replying(`"`+strings.Repeat("x", host.MaxTape)+`"`, nil)
	p := modes[0].load(t, clockwork(t, false), host.Spec{Grants: serving(huge), Limits: host.Limits{Response: 2 * host.MaxTape}})
	live := invoke(t, p, "", &host.CallOptions{Record: true})
	if wantMissed(t, live, "log"); live.Tape.Size() > 100 {
		t.Errorf("it holds %d bytes", live.Tape.Size())
	}
	wantMissed(t, invoke(t, p, "", &host.CallOptions{Follow: stored(t, live.Tape)}), "log tool")
}
